"""A small line of business, and the router's encoder."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import cache

from counterfoil_contracts.supervisor_router.decisions import Turn
from counterfoil_contracts.supervisor_router.lobs import Card
from supervisor_router.encoder.encoder import Encoder
from supervisor_router.encoder.loader import EncoderBuildFailed, built
from supervisor_router.settings import ENCODER

CARDS = (
    Card(
        name="limo_agent",
        description="Airport cars: pick-ups, drop-offs, drivers. 机场接送用车",
        examples=("I need a car to the airport", "Where is my driver?", "帮我叫辆车"),
    ),
    Card(
        name="rail_agent",
        description="Train tickets: seats, timetables, refunds. 火车票",
        examples=("Get me a train ticket", "When does the last train leave?", "帮我买张火车票"),
    ),
    Card(
        name="hotel_agent",
        description="Hotels: rooms, breakfast, check-out. 酒店预订",
        examples=("Book a room for two nights", "Does the hotel have a gym?", "帮我订个酒店"),
    ),
)
FIRST_LINE = 5
"""The line number of the first argument of `sop`."""


def sop(*lines):
    frame = ["# SOP", "## [GLOBAL_RULES]", "## [CONFLICT_RESOLUTION]", "### 场景1: 车次号"]
    return "\n".join([*frame, *(f"- {line}" for line in lines), ""])


def arranged_by(agent):
    """An SOP that decides `SIMILAR`, of which no card says anything."""
    return sop(f'Query: "G102 帮我安排一下" → `{agent}`')


SIMILAR = "麻烦把 D3105 安排一下"


def after(text, agent=None):
    return (Turn(text=text, agent=agent),)


@cache
def encoder_folder():
    """None while the model hub is out of reach."""
    # On a thread, because an async test may be the first to ask.
    with ThreadPoolExecutor() as aside, suppress(EncoderBuildFailed):
        return aside.submit(asyncio.run, built(ENCODER)).result()


@cache
def encoder():
    assert encoder_folder(), f"{ENCODER} could not be fetched"
    return Encoder(encoder_folder())
