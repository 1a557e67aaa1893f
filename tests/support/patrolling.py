"""A user with the role `qa` who calls the patrol's routes, and a scripted target."""

import json
from concurrent.futures import ThreadPoolExecutor

from counterfoil_contracts.exploration_patrol.campaigns import CampaignPlan
from tests.support.scripted_model import says
from tests.support.task_bots import BotServer

RECORD = {"experience": {"goal_achieved": False, "emotion": "neutral", "notes": "unverified"}}


class Scripted:
    """A bot that answers each message with `script(message)`: a reply, or an HTTP status."""

    goal = "Say hello"

    def __init__(self, script=lambda message: f"You said {message}"):
        self.reply = lambda _, message: script(message)


def hangs_up(message):
    """A script that shows no fault, and does nothing for the user."""
    return "Goodbye." if "table" in message else "Sorry?"


class Tester:
    __test__ = False

    def __init__(self, stack, servers, user=None):
        self.user = user or stack.user("qa")
        self.patrol = self.user.client.patrol
        self._api, self._servers = f"{stack.url}/api", servers

    def get(self, path, **options):
        return self.user.http.get(self._api + path, **options)

    def post(self, path, body=None, **options):
        return self.user.http.post(self._api + path, json=body, **options)

    def serve(self, server):
        self.server = self._servers.enter_context(server)
        return server

    def plan(self, bot=None, **fields):
        bot = bot or Scripted()
        return {
            "name": "A campaign",
            "target": {"kind": "http", "url": self.serve(BotServer(bot)).url},
            "resident": False,
            "exploration_seeds": {"personas": ["impatient", "polite"], "goals": [bot.goal]},
        } | fields

    def campaign(self, bot=None, **fields):
        campaign_id = self.patrol.create_campaign(self.plan(bot, **fields)).id
        self._servers.callback(self.patrol.end_campaign, campaign_id)
        return campaign_id

    def edit(self, campaign_id, replaces=None, **changes):
        campaign = self.get(f"/campaigns/{campaign_id}").json()
        plan = {name: campaign[name] for name in CampaignPlan.model_fields} | changes
        query = {"replaces": replaces} if replaces else {}
        return self.user.http.put(f"{self._api}/campaigns/{campaign_id}", json=plan, params=query)

    def open(self, campaign_id, goal="Say hello", **seed_ref):
        body = {
            "campaign_id": str(campaign_id),
            "persona": {"name": "polite", "traits": ["says please"]},
            "goal": goal,
            "seed_ref": {"persona_seed": "polite", "goal_seed": "Say hello"} | seed_ref,
            "triggered_by": "a test",
        }
        return self.post("/exploration/sessions", body)

    def session(self, **fields):
        return self.open(self.campaign(**fields)).json()["id"]

    def say(self, session_id, content="hi", **options):
        return self.post(
            f"/exploration/sessions/{session_id}/messages", {"content": content}, **options
        )

    def close(self, session_id, **experience):
        body = {"experience": RECORD["experience"] | experience}
        return self.post(f"/exploration/sessions/{session_id}/close", body)

    def listed(self, campaign_id):
        return next((each for each in self.patrol.look() if each.campaign_id == campaign_id), None)

    def results(self, campaign_id, **outcomes):
        results = [{"capability": c, "passed": p} for c, each in outcomes.items() for p in each]
        self.patrol.post_results(campaign_id, results)


def judges(outcome, quotes):
    """A model's judgement of an expected outcome. `quotes` are by turn number."""
    passages = [{"turn_no": turn_no, "text": text} for turn_no, text in quotes.items()]
    return says(json.dumps({"quotes": passages, "explanation": "So it reads.", "outcome": outcome}))


def refusal(response):
    return response.status_code, response.json().get("code")


def at_once(count, call):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(call, range(count)))
