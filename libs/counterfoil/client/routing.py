"""`client.routing`: lines of business and routing decisions."""

from collections.abc import Iterator, Sequence
from typing import Literal
from uuid import UUID

from counterfoil.client.http import Resource, route
from counterfoil_contracts.supervisor_router.decisions import (
    Correction,
    Decision,
    GetDecision,
    ListCorrections,
    ListDecisions,
    Outcome,
    RecordedDecision,
    Turn,
    WithdrawCorrection,
)
from counterfoil_contracts.supervisor_router.lobs import (
    Activation,
    Card,
    EditAgents,
    GetPromptPart,
    ListLobs,
    ListLobVersions,
    LobVersion,
    LobWithSop,
    PutLob,
    PutScopeThreshold,
    PutSopSource,
    RestoreLob,
    Source,
)
from counterfoil_contracts.supervisor_router.trials import Calibrated, Case, DryRun, Scores


def _under(lob: str, *segments: object) -> str:
    return route("router", "lobs", lob, *segments)


class Routing(Resource):
    def route(self, lob: str, query: str, history: Sequence[Turn] = ()) -> Decision:
        message = {"lob": lob, "query": query, "history": history}
        return self._http.call(Decision, "POST", route("router", "route"), json=message)

    def put_lob(
        self,
        lob: str,
        agents: Sequence[Card],
        sop: str | Source | None = None,
        *,
        validate_format: bool = True,
        scope_threshold: float | None = None,
        replaces: int | None = None,
    ) -> Activation:
        """Returns once the new version decides."""
        return self._send(
            PutLob,
            lob=lob,
            agents=agents,
            validate_format=validate_format,
            scope_threshold=scope_threshold,
            replaces=replaces,
            **{"sop_source" if isinstance(sop, Source) else "sop": sop},
        )

    def put_sop(self, lob: str, sop: str, *, replaces: int | None = None) -> Activation:
        path, params = _under(lob, "sop"), {"replaces": replaces}
        return self._http.call(Activation, "PUT", path, content=sop.encode(), params=params)

    def put_sop_source(
        self, lob: str, source: Source | None, *, replaces: int | None = None
    ) -> Activation:
        """None ends the watch, and keeps the SOP."""
        return self._send(PutSopSource, lob=lob, sop_source=source, replaces=replaces)

    def edit_agents(
        self,
        lob: str,
        *,
        remove: Sequence[str] = (),
        add: Sequence[Card] = (),
        since: int | None = None,
        accept_losses: bool = False,
    ) -> Activation:
        """To change an agent, remove it and add it. All else in the LOB is kept."""
        return self._send(
            EditAgents, lob=lob, remove=remove, add=add, since=since, accept_losses=accept_losses
        )

    def put_scope_threshold(
        self, lob: str, threshold: float | None, *, replaces: int | None = None
    ) -> Activation:
        """None returns to the calibration's threshold, or else to the default."""
        return self._send(PutScopeThreshold, lob=lob, scope_threshold=threshold, replaces=replaces)

    def dry_run(self, lob: str, sop: str, *, recent: int | None = None) -> DryRun:
        path, params = _under(lob, "dry-run"), {"recent": recent}
        return self._http.call(DryRun, "POST", path, content=sop.encode(), params=params)

    def lob(self, lob: str, *, version_no: int | None = None) -> LobWithSop:
        return self._http.call(LobWithSop, "GET", _under(lob), params={"version_no": version_no})

    def lobs(self) -> Iterator[LobVersion]:
        return self._list(ListLobs)

    def prompt(self, lob: str, part: Literal["skills", "capability_cards"]) -> str:
        return self._send(GetPromptPart, lob=lob, part=part).text

    def versions(self, lob: str) -> Iterator[LobVersion]:
        return self._list(ListLobVersions, lob=lob)

    def restore(self, lob: str, version_no: int, *, replaces: int | None = None) -> Activation:
        return self._send(RestoreLob, lob=lob, version_no=version_no, replaces=replaces)

    def evaluate(self, lob: str, cases: Sequence[Case]) -> Scores:
        return self._http.call(Scores, "POST", _under(lob, "evaluate"), json={"cases": cases})

    def calibrate(self, lob: str, cases: Sequence[Case], *, learn: bool = True) -> Calibrated:
        path, params = _under(lob, "calibrate"), {"learn": learn}
        return self._http.call(Calibrated, "POST", path, json={"cases": cases}, params=params)

    def decisions(self, lob: str, *, outcome: Outcome | None = None) -> Iterator[RecordedDecision]:
        return self._list(ListDecisions, lob=lob, outcome=outcome)

    def decision(self, decision_id: UUID) -> RecordedDecision:
        return self._send(GetDecision, decision_id=decision_id)

    def correct(self, decision_id: UUID, agent: str | None) -> Activation:
        """None says that the message is out of scope."""
        path = route("router", "decisions", decision_id, "correction")
        return self._http.call(Activation, "POST", path, json={"agent": agent or "out_of_scope"})

    def corrections(self, lob: str) -> Iterator[Correction]:
        return self._list(ListCorrections, lob=lob)

    def withdraw_correction(self, lob: str, decision_id: UUID) -> Activation:
        return self._send(WithdrawCorrection, lob=lob, decision_id=decision_id)
