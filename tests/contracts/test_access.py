from uuid import uuid4

import pytest

from counterfoil_contracts.access import ANY_REVENUE, SERVICES_ONLY, Access, role_lacked
from counterfoil_contracts.actors import Actor
from counterfoil_contracts.arr_ingest.rule_sets import PutRuleSet
from counterfoil_contracts.messages import Query
from counterfoil_contracts.refusals import Forbidden
from counterfoil_contracts.services import ORCHESTRATOR, PATROL
from counterfoil_contracts.values import Done


def actor(*roles, kind="person", name="someone"):
    return Actor(id=uuid4(), name=name, kind=kind, roles=roles)


def allows(check, who):
    try:
        check(who)
    except Forbidden:
        return False
    return True


@pytest.mark.parametrize(
    ("rule", "allowed", "refused"),
    [
        (Access(role="qa"), actor("admin", kind="agent"), actor("finance")),
        (Access(role=("upload", "revenue")), actor("upload"), actor("revenue:A")),
        (Access(role=ANY_REVENUE), actor("revenue:A"), actor("upload")),
        (Access(agents=False), actor(kind="relayed"), actor("admin", kind="agent")),
        (Access(role="qa", services=(PATROL,)), Actor.service(PATROL), Actor.service(ORCHESTRATOR)),
        (Access(role="qa", services=(PATROL,)), actor("qa"), actor(name=PATROL)),
        (SERVICES_ONLY, actor(kind="relayed"), actor("admin")),
    ],
)
def test_a_rule_tells_actors_apart(rule, allowed, refused):
    assert allows(rule.check, allowed)
    assert not allows(rule.check, refused)


@pytest.mark.parametrize(
    ("held", "needed", "lacked"),
    [
        ("revenue:H1", "revenue:*", None),
        ("revenue", "revenue:*", None),
        ("admin", "revenue:*", None),
        ("finance", "revenue:*", "revenue"),
        ("revenue:H1", "revenue", "revenue"),
        ("revenue:H1", "revenue:H2", "revenue:H2"),
    ],
)
def test_a_wildcard_accepts_the_role_of_any_property(held, needed, lacked):
    assert role_lacked(actor(held), needed) == lacked


@pytest.mark.parametrize(("property", "allowed"), [("a", True), ("B", False), ("*", False)])
def test_a_role_may_depend_on_a_field(property, allowed):
    assert allows(PutRuleSet(property=property, text="").authorize, actor("revenue:A")) == allowed


def test_the_default_rules_need_the_role_for_every_property():
    with pytest.raises(Forbidden, match=r"the role revenue\."):
        PutRuleSet(property="default", text="").authorize(actor("revenue:DEFAULT"))


def test_an_operation_without_a_rule_is_open_to_nobody():
    class Forgetful(Query[Done]):
        pass

    with pytest.raises(AttributeError, match="access"):
        Forgetful().authorize(actor("admin"))
