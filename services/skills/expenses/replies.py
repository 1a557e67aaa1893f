"""Claims and their parts in words. A confirmation's summary is made of these."""

from collections.abc import Iterable
from decimal import Decimal

from counterfoil_contracts.actors import Party
from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.expenses import Claim, ClaimSummary, ExpenseReceipt, Line
from counterfoil_contracts.orchestrator.runs import Citation, SuggestedAction
from counterfoil_contracts.services import ARTIFACT_STORE, ORCHESTRATOR
from counterfoil_skills import Reply
from skills.expenses.claims.states import EDITABLE
from skills.expenses.claims.sums import value_in
from skills.phrases import Phrases

say = Phrases("skills.expenses")


def money(amount: Decimal, currency: str | None) -> str:
    return f"{currency or ''} {amount:,.2f}".strip()


def bullets(items: Iterable[str]) -> str:
    return "".join(f"\n- {item}" for item in items)


def who(name: str, acted_by: Party | None, language: Language) -> str:
    return say("acting_for", language, actor=acted_by.name, account=name) if acted_by else name


def named(claim: ClaimSummary, language: Language) -> dict[str, str]:
    """The fields of any phrase about a claim."""
    return {
        "claim_no": claim.claim_no,
        "owner": claim.owner_name,
        "total": _total_in_words(claim),
        "status": say(f"status_{claim.status}", language),
    }


def _total_in_words(claim: ClaimSummary) -> str:
    """A line that still needs its rate is no part of the total, and so is added as it stands."""
    lines = claim.lines if isinstance(claim, Claim) else ()
    unrated = (money(x.amount, x.currency) for x in lines if value_in(claim.currency, x) is None)
    return " + ".join([money(claim.total, claim.currency), *unrated])


def line_in_words(line: Line, language: Language) -> str:
    weekday = say("weekdays", language).split()[line.date.weekday()]
    parts = [
        f"{line.date} {weekday}",
        say(f"category_{line.category}", language),
        money(line.amount, line.currency) + (f" × {line.rate:f}" if line.rate else ""),
        line.merchant,
    ]
    return " · ".join(filter(None, parts))


def receipt_in_words(receipt: ExpenseReceipt, language: Language) -> str:
    total = receipt.total and money(receipt.total, receipt.currency)
    read = " · ".join(str(part) for part in (receipt.date, total, receipt.merchant) if part)
    return f"{receipt.file.file_name}: {read or say('unread', language)}"


def particulars(claim: Claim, language: Language) -> str:
    text = "".join(f"\n{n}. {line_in_words(x, language)}" for n, x in enumerate(claim.lines, 1))
    if claim.receipts:
        listed = bullets(receipt_in_words(receipt, language) for receipt in claim.receipts)
        text += "\n" + say("receipts", language) + listed
    if claim.risk_flags:
        text += "\n" + say("flags", language) + bullets(flag.detail for flag in claim.risk_flags)
    return text


def cite(claim: ClaimSummary) -> Citation:
    return Citation(issuer=ORCHESTRATOR, receipt_id=f"claim:{claim.claim_id}", label=claim.claim_no)


def cite_file(receipt: ExpenseReceipt) -> Citation:
    file = receipt.file
    id = f"{file.artifact_id}/{file.revision}"
    cited = {"issuer": ARTIFACT_STORE, "receipt_id": id, "label": file.file_name}
    return Citation.model_validate(cited | {"download_url": file.download_url})


def about(claim: Claim, answer: str, language: Language) -> Reply:
    """An answer that carries the claim."""
    label = say("submit_label", language)
    submit = SuggestedAction(label=label, message=label, review_action="submit")
    return Reply(
        answer=answer,
        draft_payload=claim.model_dump(mode="json", exclude={"history", "risk_flags"}),
        risk_flags=claim.risk_flags,
        citations=(cite(claim), *map(cite_file, claim.receipts)),
        suggested_actions=(submit,) if claim.status in EDITABLE else (),
    )


def tell_last_step(claim: Claim, language: Language) -> Reply:
    step = claim.history[-1]
    answer = say(f"did_{step.action}", language, note=step.note, **named(claim, language))
    editing = step.action in ("create", "update", "attach")
    return about(claim, answer + (particulars(claim, language) if editing else ""), language)


def tell_claim(claim: Claim, language: Language) -> Reply:
    step = claim.history[-1]
    actor = who(step.actor_name, step.acted_by, language)
    last = {"actor": actor, "day": step.at.date(), "note": step.note}
    answer = say("claim_stands", language, **named(claim, language), **last).rstrip()
    return about(claim, answer + particulars(claim, language), language)
