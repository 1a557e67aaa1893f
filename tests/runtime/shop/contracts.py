"""Two small services that exist to test the runtime: a shop that sells, and its books."""

from counterfoil_contracts.access import ANY_ACCOUNT
from counterfoil_contracts.messages import Command, Event, Query
from counterfoil_contracts.models import Model
from counterfoil_contracts.operations import CheckHealth, ListParked, ReplayParked
from counterfoil_contracts.refusals import Refusal
from counterfoil_contracts.services import GATEWAY
from counterfoil_contracts.values import Done

SHOP, BOOKS = "shop", "books"


class Sale(Model):
    number: int


class Sell(Command[Sale]):
    owner = SHOP
    access = ANY_ACCOUNT
    senders = (GATEWAY, BOOKS)

    item: str
    only_once: bool = False
    note: str = ""


class PlaceOrder(Command[Done]):
    """Starts leased work, which sells the item."""

    owner = SHOP
    access = ANY_ACCOUNT

    item: str
    in_seconds: float = 0


class Repair(Command[Done]):
    """Starts leased work of which two run at once, behind a bounded queue."""

    owner = SHOP
    access = ANY_ACCOUNT

    item: str


class Hold(Query[Done]):
    """Answers when the test lets it."""

    owner = SHOP
    access = ANY_ACCOUNT

    item: str
    seconds: float = 30

    def patience(self):
        return self.seconds


class AwaitEntry(Query[Sale]):
    owner = SHOP
    access = ANY_ACCOUNT
    senders = (GATEWAY, BOOKS)

    item: str


class Brochure(Model):
    text: str


class GetBrochure(Query[Brochure]):
    owner = SHOP
    access = ANY_ACCOUNT

    characters: int
    repetitive: bool = True


class Sold(Event):
    owner = SHOP
    listeners = (BOOKS,)

    item: str


class SoldOut(Refusal):
    status, code = 409, "sold_out"


MESSAGES = [
    Sell,
    PlaceOrder,
    Repair,
    Hold,
    AwaitEntry,
    GetBrochure,
    Sold,
    CheckHealth,
    ListParked,
    ReplayParked,
]
