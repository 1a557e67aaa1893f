"""A user with the role `qa` who calls the patrol's routes, and a scripted target."""

from concurrent.futures import ThreadPoolExecutor

from tests.support.task_bots import BotServer

RECORD = {"experience": {"goal_achieved": False, "emotion": "neutral", "notes": "unverified"}}


class Scripted:
    """A bot that answers each message with `script(message)`: a reply, or an HTTP status."""

    goal = "Say hello"

    def __init__(self, script=lambda message: f"You said {message}"):
        self.reply = lambda _, message: script(message)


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

    def open(self, campaign_id, **seed_ref):
        body = {
            "campaign_id": str(campaign_id),
            "persona": {"name": "polite", "traits": ["says please"]},
            "goal": "Say hello",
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

    def close(self, session_id):
        return self.post(f"/exploration/sessions/{session_id}/close", RECORD)

    def listed(self, campaign_id):
        return next((each for each in self.patrol.look() if each.campaign_id == campaign_id), None)

    def results(self, campaign_id, **outcomes):
        results = [{"capability": c, "passed": p} for c, each in outcomes.items() for p in each]
        self.patrol.post_results(campaign_id, results)


def refusal(response):
    return response.status_code, response.json().get("code")


def at_once(count, call):
    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(call, range(count)))
