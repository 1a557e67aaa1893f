"""Small task bots in both languages, clean or with one seeded fault, and a server for them."""

import json

from tests.support.loopback import Loopback
from tests.support.task_bots.airline import Airline
from tests.support.task_bots.bank import Bank
from tests.support.task_bots.bot import FAULTS, SUMMARY_FAULTS
from tests.support.task_bots.carrier import Carrier
from tests.support.task_bots.chatty import Chatty
from tests.support.task_bots.cinema import Cinema
from tests.support.task_bots.courier import Courier
from tests.support.task_bots.dentist import Dentist
from tests.support.task_bots.florist import Florist
from tests.support.task_bots.form import Form
from tests.support.task_bots.free_order import FreeOrder
from tests.support.task_bots.garage import Garage
from tests.support.task_bots.gym import Gym
from tests.support.task_bots.helpdesk import Helpdesk
from tests.support.task_bots.hotel import Hotel
from tests.support.task_bots.insurer import Insurer
from tests.support.task_bots.leave import Leave
from tests.support.task_bots.library import Library
from tests.support.task_bots.menu import Menu
from tests.support.task_bots.mover import Mover
from tests.support.task_bots.parking import Parking
from tests.support.task_bots.pharmacy import Pharmacy
from tests.support.task_bots.pizza import Pizza
from tests.support.task_bots.rental import Rental
from tests.support.task_bots.returns import Returns
from tests.support.task_bots.terse import Terse
from tests.support.task_bots.utility import Utility
from tests.support.task_bots.vet import Vet
from tests.support.task_bots.visitors import Visitors

__all__ = ["DESIGNS", "FAULTS", "SUMMARY_FAULTS", "BotServer", "bots"]

DESIGNS = (
    *(Form, Menu, FreeOrder, Terse, Chatty, Courier, Bank),
    *(Leave, Pizza, Garage, Airline, Gym, Utility, Florist, Helpdesk, Pharmacy, Parking),
    *(Dentist, Returns, Rental, Cinema, Hotel, Insurer, Library),
    *(Vet, Mover, Carrier, Visitors),
)


def bots(designs, faults=FAULTS):
    return [
        design(language, fault)
        for design in designs
        for language in ("en", "zh")
        for fault in faults
        if design.twins or fault != "swapped_values"
    ]


class BotServer(Loopback):
    """Serves anything with `reply(conversation, message)` in the `http` target's default shape."""

    def __init__(self, bot):
        super().__init__()
        self.bot = bot
        self.requests = []

    def respond(self, request, body):
        asked = json.loads(body)
        self.requests.append((request.headers, asked))
        reply = self.bot.reply(asked["conversation_id"], asked["message"])
        if isinstance(reply, int):
            return reply, {}, b""
        return 200, {"Content-Type": "application/json"}, json.dumps({"reply": reply}).encode()
