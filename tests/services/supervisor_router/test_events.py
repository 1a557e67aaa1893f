from counterfoil_contracts.services import ROUTER
from counterfoil_contracts.supervisor_router.lobs import LobRevised, SopActivated, Source
from tests.support.published import published
from tests.support.routing import CARDS, SIMILAR, arranged_by
from tests.support.waiting import eventually

LIMO, RAIL = arranged_by("limo_agent"), arranged_by("rail_agent")


def test_a_new_sop_is_announced_once_even_if_the_request_is_repeated(stack, editor, routing, lob):
    routing.put_lob(lob, CARDS)
    request = {"content": LIMO, "headers": {"Idempotency-Key": lob}}

    first = editor.http.put(f"/router/lobs/{lob}/sop", **request).json()
    later = routing.put_sop(lob, RAIL)
    editor.http.put(f"/router/lobs/{lob}/sop", **request).raise_for_status()

    activated = published(stack, SopActivated, lob=lob)
    assert [(each.version_no, each.sop_hash) for each in activated] == [
        (2, first["sop_hash"]),
        (3, later.sop_hash),
    ]
    assert [each.version_no for each in published(stack, LobRevised, lob=lob)] == [1, 2, 3]


def test_a_correction_revises_the_lob_but_activates_no_sop(stack, routing, lob):
    routing.put_lob(lob, CARDS, LIMO)
    routing.put_sop(lob, LIMO)

    routing.correct(routing.route(lob, SIMILAR).decision_id, "rail_agent")

    assert [each.origin for each in published(stack, LobRevised, lob=lob)] == ["api", "correction"]
    assert [each.version_no for each in published(stack, SopActivated, lob=lob)] == [1]


def test_an_edit_of_a_watched_file_is_announced(stack, routing, lob, sop_file):
    sop_file.write_text(LIMO, "utf-8")
    routing.put_lob(lob, CARDS, Source(url=str(sop_file)))

    sop_file.write_text(RAIL, "utf-8")

    eventually(lambda: routing.lob(lob).version_no == 2)
    assert [each.origin for each in published(stack, SopActivated, lob=lob)] == ["api", "source"]
    eventually(lambda: not stack.sql(ROUTER, "SELECT 1 FROM outbox WHERE published_at IS NULL"))
