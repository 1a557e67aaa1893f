import re

import pytest

from counterfoil_contracts.access import SERVICES_ONLY
from counterfoil_contracts.actors import ROLES
from counterfoil_contracts.catalogue import catalogue
from counterfoil_contracts.messages import Command, Event
from counterfoil_contracts.operations import Addressed
from counterfoil_contracts.refusals import Problem, Refusal, TooLarge
from counterfoil_contracts.services import GATEWAY
from counterfoil_runtime.discovery import installed_services
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.service import load_service

OWNED = [message for message in catalogue() if not issubclass(message, Addressed)]


def test_no_two_messages_share_a_subject():
    assert len({(message.owner, message.__name__) for message in OWNED}) == len(OWNED)


@pytest.mark.parametrize("name", installed_services())
def test_a_service_handles_exactly_what_the_contracts_give_it(name):
    service = load_service(name)
    handlers = Feature([*service.features, *(f for p in service.plugins for f in p.features)])
    assert set(handlers.commands) == {
        m for m in OWNED if issubclass(m, Command) and m.owner == name
    }
    assert set(handlers.events) == {
        m for m in OWNED if issubclass(m, Event) and name in m.listeners
    }


def test_a_refusal_comes_back_as_itself_and_an_unknown_one_keeps_its_code():
    assert type(Refusal.of(TooLarge("No.").problem())) is TooLarge
    later = Refusal.of(Problem(status=418, code="from_a_later_release", detail="No.", hint=1))
    assert (later.status, later.code, later.members) == (418, "from_a_later_release", {"hint": 1})


@pytest.mark.parametrize("operation", [m for m in catalogue() if issubclass(m, Command)])
def test_every_operation_declares_who_may_send_it(operation):
    assert "access" in vars(operation)
    assert {role.partition(":")[0] for role in operation.access.roles} <= set(ROLES)
    assert (operation.access == SERVICES_ONLY) == (GATEWAY not in operation.senders)


def test_every_event_has_a_public_name_of_its_own():
    names = [message.event_type for message in OWNED if issubclass(message, Event)]
    assert len(set(names)) == len(names)
    assert [name for name in names if not re.fullmatch(r"[a-z_]+\.[a-z_]+", name)] == []
