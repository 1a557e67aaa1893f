from collections.abc import Iterable, Iterator, Mapping
from uuid import UUID

from counterfoil.client.http import Fields, Resource
from counterfoil_contracts.exploration_patrol.beats import BeatReport
from counterfoil_contracts.exploration_patrol.campaigns import (
    Campaign,
    CampaignPlan,
    CampaignSummary,
    Listed,
    Listing,
    Result,
)
from counterfoil_contracts.exploration_patrol.findings import Finding
from counterfoil_contracts.exploration_patrol.sessions import Experience, Opening, Session, Turn
from counterfoil_contracts.exploration_patrol.targets import Target, Trial
from counterfoil_contracts.values import Done, Page


class Patrol(Resource):
    def try_target(self, target: Target | Fields, content: str = "Hello") -> Trial:
        """One exchange, outside any campaign."""
        body = {"target": target, "content": content}
        return self._http.call(Trial, "POST", "/api/campaigns/try", json=body)

    def create_campaign(self, plan: CampaignPlan | Mapping[str, object]) -> Campaign:
        return self._http.call(Campaign, "POST", "/api/campaigns", json=dict(plan))

    def campaign(self, campaign_id: UUID) -> Campaign:
        return self._http.call(Campaign, "GET", f"/api/campaigns/{campaign_id}")

    def campaigns(self) -> Iterator[CampaignSummary]:
        return self._http.items(Page[CampaignSummary], "/api/campaigns")

    def end_campaign(self, campaign_id: UUID) -> Campaign:
        return self._http.call(Campaign, "POST", f"/api/campaigns/{campaign_id}/end")

    def post_results(self, campaign_id: UUID, results: Iterable[Result | Fields]) -> None:
        path = f"/api/campaigns/{campaign_id}/results"
        self._http.call(Done, "POST", path, json={"results": list(results)})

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
        return self._http.call(Session, "POST", "/api/exploration/sessions", json=dict(opening))

    def send(self, session_id: UUID, content: str) -> Turn:
        path = f"/api/exploration/sessions/{session_id}/messages"
        return self._http.call(Turn, "POST", path, json={"content": content})

    def close_session(self, session_id: UUID, experience: Experience) -> Session:
        path = f"/api/exploration/sessions/{session_id}/close"
        return self._http.call(Session, "POST", path, json={"experience": experience})

    def session(self, session_id: UUID) -> Session:
        return self._http.call(Session, "GET", f"/api/exploration/sessions/{session_id}")

    def sessions(self, campaign_id: UUID) -> Iterator[Session]:
        return self._http.items(Page[Session], f"/api/campaigns/{campaign_id}/sessions")

    def turns(self, session_id: UUID) -> Iterator[Turn]:
        path = f"/api/exploration/sessions/{session_id}/messages"
        return self._http.items(Page[Turn], path)

    def beat(self, campaign_id: UUID | None = None) -> BeatReport:
        """Runs one beat of the resident patrol, and waits for its end."""
        body = {"campaign_id": campaign_id}
        report = self._http.call(BeatReport, "POST", "/api/exploration/beat", json=body)
        while report.verdict == "running":
            path = f"/api/exploration/beats/{report.id}"
            report = self._http.call(BeatReport, "GET", path, params={"wait": 300})
        return report

    def findings(self, campaign_id: UUID, *, dismissed: bool = False) -> Iterator[Finding]:
        params = {"dismissed": dismissed}
        return self._http.items(Page[Finding], f"/api/campaigns/{campaign_id}/findings", params)

    def dismiss(self, finding_id: UUID, reason: str | None = None) -> Finding:
        path = f"/api/findings/{finding_id}/dismiss"
        return self._http.call(Finding, "POST", path, json={"reason": reason})

    def make_regression_case(self, finding_id: UUID) -> Finding:
        return self._http.call(Finding, "POST", f"/api/findings/{finding_id}/regression-case")
