"""Starting without the encoder, and running twice."""

import fcntl
import subprocess
import sys

import pytest

from counterfoil.stack.supervisor import servers_of
from counterfoil_contracts.services import ROUTER
from counterfoil_contracts.supervisor_router.lobs import Source
from counterfoil_contracts.supervisor_router.trials import Case
from supervisor_router.encoder.loader import folder_of
from tests.support.routing import CARDS, SIMILAR, arranged_by, encoder_folder
from tests.support.waiting import eventually

pytestmark = pytest.mark.long

LIMO, RAIL, HOTEL = (arranged_by(card.name) for card in CARDS)


def test_with_the_hub_out_of_reach_it_starts_routes_and_says_that_it_is_degraded(
    stack, routing, lob, site, tmp_path
):
    site.pages["/a/b/resolve/main/model.safetensors"] = 503
    cold = {"CACHE_DIR": tmp_path, "ROUTER_ENCODER": "a/b"}
    with stack.restarted_with(ROUTER, {"HF_ENDPOINT": site.url}, **cold):
        routing.put_lob(lob, CARDS, LIMO)
        decision = routing.route(lob, "Is there a train at noon?")
        assert (decision.agent, decision.degraded) == ("rail_agent", True)
        assert routing.route(lob, SIMILAR).agent == "limo_agent"
        assert routing.lob(lob).degraded
    assert "a/b could not be fetched" in stack.home.log(ROUTER).read_text()


def test_a_calibration_is_reported_only_while_it_is_in_use(stack, routing, lob, encoder):
    cases = [Case(query=card.examples[0], agent=card.name) for card in CARDS]
    other = f"{lob}2"

    def unused(active):
        assert not active.calibrated
        return next(str(w.detail) for w in active.warnings if w.code == "calibration_unused")

    for each in (lob, other):
        routing.put_lob(each, CARDS, LIMO)
    assert routing.calibrate(lob, cases).calibrated
    with stack.restarted_with(ROUTER, ROUTER_ENCODER="off"):
        assert "fitted with the encoder" in unused(routing.lob(lob))
        assert "fitted with the encoder" in unused(routing.put_sop(lob, RAIL))
        assert routing.lob(lob).threshold_origin == "default"
        assert routing.calibrate(other, cases).calibrated

    assert "Calibrate again" in unused(routing.put_sop(other, LIMO))
    assert "Calibrate again" in unused(routing.lob(other))
    eventually(lambda: routing.lob(lob).calibrated)
    assert routing.lob(lob).warnings == ()


def test_a_slow_first_build_delays_no_decision_and_is_taken_up_when_it_ends(
    stack, routing, lob, tmp_path, encoder, request
):
    routing.put_lob(lob, CARDS, LIMO)
    folder = folder_of(str(tmp_path))  # of a model that nobody has built
    lock = folder.with_name(f"{folder.name}.lock")
    request.addfinalizer(lambda: [path.unlink(missing_ok=True) for path in (folder, lock)])
    with lock.open("w") as another_builder:
        fcntl.flock(another_builder, fcntl.LOCK_EX)
        with stack.restarted_with(ROUTER, ROUTER_ENCODER=tmp_path):
            decision = routing.route(lob, SIMILAR)
            assert (decision.agent, decision.degraded) == ("limo_agent", True)

            folder.symlink_to(encoder_folder())
            another_builder.close()
            eventually(lambda: not routing.route(lob, SIMILAR).degraded)
            assert not routing.lob(lob).degraded


def test_a_change_reaches_every_replica_and_makes_one_version(
    stack, routing, lob, sop_file, tmp_path
):
    sop_file.write_text(LIMO, "utf-8")
    routing.put_lob(lob, CARDS, Source(url=str(sop_file)))
    urls = {server.setting: server.url_for(ROUTER) for server in servers_of(stack.home)}
    serve, log = [sys.executable, "-m", "counterfoil", "serve", ROUTER], tmp_path / "log"
    with log.open("w") as out:
        second = subprocess.Popen(serve, env=stack.environment | urls, stdout=out, stderr=out)

    def agents():  # each request goes to either replica
        return {routing.route(lob, SIMILAR).agent for _ in range(20)}

    try:
        eventually(lambda: "serving" in log.read_text())
        assert agents() == {"limo_agent"}
        routing.put_sop(lob, HOTEL)
        assert agents() == {"hotel_agent"}
        sop_file.write_text(RAIL, "utf-8")
        eventually(lambda: routing.lob(lob).version_no > 2)
        assert agents() == {"rail_agent"}
    finally:
        second.terminate()
        second.wait()
    assert [version.origin for version in routing.versions(lob)] == ["source", "api", "api"]
