"""Checks the running services through the API."""

from collections.abc import Iterator
from itertools import islice

from counterfoil import Client
from counterfoil.doctor.check_result import CheckResult, ok, problem, warning
from counterfoil_contracts.refusals import Forbidden, Refusal
from counterfoil_runtime.discovery import installed_services

_MAX_COUNTED = 100


def examine() -> Iterator[CheckResult]:
    try:
        with Client.from_environment(retries=0) as client:
            client.system.ready()
            yield ok("services", f"Each reaches its ledger, bucket and stream, at {client.url}.")
            yield from list(_parked(client)) or [ok("parked", "Nothing is parked.")]
            yield from list(_unusable(client)) or [ok("capabilities", "Each can be used here.")]
            yield from list(_degraded(client)) or [ok("routing", "No LOB is degraded.")]
    except Forbidden:
        yield warning("services", "The other checks need a key of an account with the role admin.")
    except Refusal as refusal:
        yield problem("services", str(refusal))


def _parked(client: Client) -> Iterator[CheckResult]:
    for service in installed_services():
        if found := list(islice(client.system.parked(service), _MAX_COUNTED)):
            count = f"{len(found)} or more" if len(found) == _MAX_COUNTED else len(found)
            yield problem(
                "parked",
                f"{service} has given up on {count}, the latest with: {found[0].error} "
                "See `counterfoil parked list`.",
            )


def _unusable(client: Client) -> Iterator[CheckResult]:
    for capability in client.capabilities.all():
        if capability.failed:
            yield problem("skills", f"{capability.name} did not load. {capability.unavailable}")
        elif capability.active and capability.unavailable:
            yield warning("capabilities", f"{capability.name} is off: {capability.unavailable}")


def _degraded(client: Client) -> Iterator[CheckResult]:
    without_encoder = False
    for lob in (client.routing.lob(listed.lob) for listed in client.routing.lobs()):
        without_encoder |= lob.degraded and not lob.problems
        for fault in lob.problems:
            yield warning(
                "routing", f"{lob.lob} keeps its last version. {fault.source}: {fault.detail}"
            )
    if without_encoder:
        yield warning(
            "routing",
            "The encoder is missing, so routing goes by words alone. The router's log says why.",
        )
