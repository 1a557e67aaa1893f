"""A front desk's parcel log: a skill from outside Counterfoil, with one of everything."""

from pathlib import Path

import sqlalchemy as sa

from counterfoil_contracts.artifact_store import File
from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import NotFound
from counterfoil_skills import (
    AgentTurn,
    Call,
    Chat,
    ContextKeys,
    Feature,
    Fit,
    NewNotification,
    ParsedMessage,
    Reply,
    Request,
    Skill,
    SkillEvent,
    Tables,
    Work,
    column,
    new_metadata,
    notify,
)

metadata = new_metadata()
parcels = sa.Table(
    "parcels",
    metadata,
    column("code", sa.Text, primary_key=True),
    column("released_by", sa.Text, nullable=True),
)


class Parcel(Model):
    code: str
    released_by: str | None = None


class ParcelReleased(SkillEvent):
    event_type = "parcel.released"
    role = "upload"

    code: str


feature = Feature()


@feature.on(ParcelReleased)
async def tell_the_desk(event: ParcelReleased, work: Work) -> None:
    code = Text.verbatim(event.code)
    notify(work, NewNotification(kind="parcel", title=code, body=code), roles=["upload"])


class ParcelContext(ContextKeys):
    shelf: int = 1


def parse(request: Request) -> ParsedMessage:
    verb, _, code = request.message.partition(" parcel ")
    if verb.lower() not in ("log", "release"):
        return ParsedMessage(Fit.NONE)
    return ParsedMessage(Fit.SURE, "operate", (f"{verb.lower()}_parcel",), {"code": code})


async def answer(parsed: ParsedMessage, turn: AgentTurn) -> Reply:
    parcel = await turn.call(parsed.needs[0], parsed.slots)
    shelf = ParcelContext.of(turn.request).shelf
    return Reply(answer=Text("{code} is on shelf {shelf}.", code=parcel.code, shelf=shelf))


skill = Skill(
    "parcels",
    description="The front desk's parcels",
    examples=["Log parcel SF123", "Release parcel SF123"],
    roles=["upload"],
    chat=Chat(parse, answer, Text.verbatim("Log parcel SF123")),
    events=[ParcelReleased],
    features=[feature],
    context_keys=ParcelContext,
    tables=Tables(metadata, Path(__file__).parent / "migrations"),
)


@skill.tool(level="draft_write", role="upload")
async def log_parcel(code: str, call: Call) -> Parcel:
    """Logs a parcel that has arrived."""
    return await call.db.one(Parcel, parcels.insert().values(code=code).returning(parcels))


@skill.tool(level="read", role="upload")
async def list_parcels(call: Call) -> list[Parcel]:
    """Lists the parcels."""
    return await call.reads.all(Parcel, parcels.select().order_by(parcels.c.code))


@skill.tool(level="approval_required", role="upload")
async def release_parcel(code: str, call: Call) -> Parcel:
    """Hands a parcel over."""
    call.publish(ParcelReleased(code=code))
    release = parcels.update().filter_by(code=code).values(released_by=call.approved_by.name)
    if parcel := await call.db.first(Parcel, release.returning(parcels)):
        return parcel
    raise NotFound(Text("There is no parcel {code}.", code=code))


@skill.tool(level="draft_write", role="upload")
async def export_parcels(call: Call) -> File:
    """Saves the parcels' codes as a text file."""
    codes = await call.reads.values(sa.select(parcels.c.code).order_by(parcels.c.code))
    return await call.save_file("parcels.txt", "\n".join(codes).encode())
