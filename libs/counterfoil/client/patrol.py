"""`client.patrol`: campaigns, sessions and findings."""

from collections.abc import Iterable, Iterator, Mapping
from uuid import UUID

from counterfoil.client.http import Fields, Resource
from counterfoil_contracts.exploration_patrol.beats import BeatReport, GetBeat
from counterfoil_contracts.exploration_patrol.campaigns import (
    Campaign,
    CampaignPlan,
    CampaignSummary,
    CreateCampaign,
    EditCampaign,
    EndCampaign,
    GetCampaign,
    ListCampaigns,
    Listed,
    Listing,
    PostResults,
    Result,
)
from counterfoil_contracts.exploration_patrol.findings import (
    DismissFinding,
    Finding,
    ListFindings,
    MakeRegressionCase,
    RestoreFinding,
)
from counterfoil_contracts.exploration_patrol.sessions import (
    CloseSession,
    Experience,
    GetSession,
    ListSessions,
    ListTurns,
    Opening,
    OpenSession,
    Session,
    Turn,
)
from counterfoil_contracts.exploration_patrol.targets import Target, Trial, TryTarget


class Patrol(Resource):
    def try_target(self, target: Target | Fields, content: str = "Hello") -> Trial:
        """Sends one message to a target, outside any campaign."""
        return self._send(TryTarget, target=target, content=content)

    def create_campaign(self, plan: CampaignPlan | Mapping[str, object]) -> Campaign:
        return self._send(CreateCampaign, **dict(plan))

    def edit_campaign(
        self,
        campaign_id: UUID,
        plan: CampaignPlan | Mapping[str, object],
        *,
        replaces: int | None = None,
    ) -> Campaign:
        """Replaces the whole plan. With `replaces`, only if that is still its `version_no`."""
        fields = dict(plan)
        if isinstance(plan, Campaign):
            fields = {name: fields[name] for name in CampaignPlan.model_fields}
        return self._send(EditCampaign, campaign_id=campaign_id, replaces=replaces, **fields)

    def campaign(self, campaign_id: UUID) -> Campaign:
        return self._send(GetCampaign, campaign_id=campaign_id)

    def campaigns(self) -> Iterator[CampaignSummary]:
        return self._list(ListCampaigns)

    def end_campaign(self, campaign_id: UUID) -> Campaign:
        return self._send(EndCampaign, campaign_id=campaign_id)

    def post_results(self, campaign_id: UUID, results: Iterable[Result | Fields]) -> None:
        self._send(PostResults, campaign_id=campaign_id, results=list(results))

    def look(self) -> Iterator[Listed]:
        """The campaigns to patrol. This key is shown each result once."""
        cursor = None
        while True:
            page = self._http.call(
                Listing, "GET", "/api/exploration/patrol", params={"cursor": cursor}
            )
            yield from page.campaigns
            if (cursor := page.next) is None:
                return

    def open_session(self, opening: Opening) -> Session:
        return self._send(OpenSession, **dict(opening))

    def send(self, session_id: UUID, content: str) -> Turn:
        path = f"/api/exploration/sessions/{session_id}/messages"
        return self._http.call(Turn, "POST", path, json={"content": content})

    def close_session(self, session_id: UUID, experience: Experience) -> Session:
        return self._send(CloseSession, session_id=session_id, experience=experience)

    def session(self, session_id: UUID) -> Session:
        return self._send(GetSession, session_id=session_id)

    def sessions(self, campaign_id: UUID) -> Iterator[Session]:
        return self._list(ListSessions, campaign_id=campaign_id)

    def turns(self, session_id: UUID) -> Iterator[Turn]:
        return self._list(ListTurns, session_id=session_id)

    def beat(self, campaign_id: UUID | None = None) -> BeatReport:
        """Runs one beat of the resident patrol, and waits for its end."""
        body = {"campaign_id": campaign_id}
        report = self._http.call(BeatReport, "POST", "/api/exploration/beat", json=body)
        while report.verdict == "running":
            report = self._send(GetBeat, beat_id=report.id, wait=300)
        return report

    def findings(self, campaign_id: UUID, *, dismissed: bool = False) -> Iterator[Finding]:
        return self._list(ListFindings, campaign_id=campaign_id, dismissed=dismissed)

    def dismiss(self, finding_id: UUID, reason: str | None = None) -> Finding:
        return self._send(DismissFinding, finding_id=finding_id, reason=reason)

    def restore(self, finding_id: UUID) -> Finding:
        """Undoes a dismissal."""
        return self._send(RestoreFinding, finding_id=finding_id)

    def make_regression_case(self, finding_id: UUID) -> Finding:
        return self._send(MakeRegressionCase, finding_id=finding_id)
