"""The files that routing commands take: an SOP, cards and cases."""

from pathlib import Path

from counterfoil.routing_formats import parse_cards, parse_cases
from counterfoil_contracts.supervisor_router.lobs import Card
from counterfoil_contracts.supervisor_router.sops import sop_text
from counterfoil_contracts.supervisor_router.trials import Case


def read_sop_file(file: Path) -> str:
    return sop_text(file.read_bytes())


def read_cards(file: Path) -> tuple[Card, ...]:
    return parse_cards(file.read_bytes(), str(file))


def read_cases(file: Path) -> list[Case]:
    return parse_cases(file.read_bytes(), str(file))
