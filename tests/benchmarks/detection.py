"""How many seeded faults the explorer finds, beside a random one, and what it finds in ALICE.

python -m tests.benchmarks.detection [--served] [--chatbots] [DESIGN ...]

--served    runs campaigns on the installation in COUNTERFOIL_HOME, and counts confirmed findings
--chatbots  explores ALICE and ELIZA too, which need the extra `benchmark`
"""

import sys
from collections import Counter
from contextlib import chdir
from functools import partial
from itertools import chain
from pathlib import Path
from random import Random

from counterfoil import Client
from exploration_patrol.explorer.explorer import Explorer
from exploration_patrol.explorer.transcript import Move
from tests.support.exploring import PERSONAS, explore
from tests.support.task_bots import DESIGNS, SUMMARY_FAULTS, BotServer, bots

SESSIONS = 6
SMALL_TALK = [
    {"text": "I'd like to book a table", "facts": {"name": "Alice Moore", "party size": "4"}},
    {"text": "Call me Tom Becker", "facts": {"name": "Tom Becker"}, "success": ["Tom"]},
    {"text": "What is the capital of France?", "must_say": ["Paris"]},
    {"text": "What is the capital of Australia?", "must_say": ["Canberra"]},
    {"text": "What is the date?"},
    {"text": "我想订个位子", "facts": {"姓名": "王丽", "人数": "4"}},
]


class RandomExplorer(Explorer):
    """A baseline with the same facts and detectors, which ignores what the target asks."""

    def __init__(self, scenario, earlier, *, may_confirm, seed):
        super().__init__(scenario, earlier, may_confirm=may_confirm, seed=seed)
        self._random = Random(seed)

    def next_move(self):
        user = self._user
        moves = [Move(fact.value, "answer", (fact,)) for fact in map(user.facts.get, user.true)]
        moves += [Move(user.style.line("agree"), "agree")] * self._may_confirm
        return self._random.choice([None, *moves * bool(self.transcript.turns)]) or user.open()


def in_process(bot, may_confirm, explorer=Explorer):
    """The kinds that each session showed, and whether it reached the goal."""
    sessions = SESSIONS - bool(bot.fault)  # a finding needs one more for its replay
    explored = explore(bot, sessions=sessions, may_confirm=may_confirm, explorer=explorer)
    return [({s.kind for s in each.detections}, each.ending == "reached") for each in explored]


def served(bot, may_confirm):
    with Client.from_environment() as client, BotServer(bot) as server:
        plan = {
            "name": str(bot),
            "target": {"kind": "http", "url": server.url},
            "resident": False,
            "may_confirm": may_confirm,
            "exploration_seeds": {"personas": [p.name for p in PERSONAS], "goals": [bot.goal]},
        }
        campaign_id = client.patrol.create_campaign(plan).id
        reports = [client.patrol.beat(campaign_id) for _ in range(SESSIONS)]
        client.patrol.end_campaign(campaign_id)
    return [
        ({p.kind for p in report.problems if p.confirmed or not bot.fault}, report.goals_reached)
        for report in reports
    ]


def score(designs, run, may_confirm):
    faulty, clean = bots(designs), bots(designs, [None])
    garbling = {fault: bots(designs, [fault]) for fault in SUMMARY_FAULTS}
    seeded = [*faulty, *chain(*garbling.values())]
    missed = [b for b in seeded if not any(b.fault in kinds for kinds, _ in run(b, may_confirm))]
    found = ", ".join(
        f"{name} {len({*group} - {*missed})}/{len(group)}"
        for name, group in ({"found": faulty} | garbling).items()
    )
    sessions = [run(bot, may_confirm) for bot in clean]
    alarms = sum(bool(kinds) for each in sessions for kinds, _ in each)
    reached = sum(any(success for _, success in each) for each in sessions)
    summary = (
        f"{found}, "
        f"false alarms {alarms}/{len(clean) * SESSIONS}, goal reached {reached}/{len(clean)}, "
        f"bookings {sum(len(bot.bookings) for bot in faulty + clean)}"
    )
    return summary, missed


class Alice:
    def __init__(self):
        import aiml

        self._kernel = aiml.Kernel()
        self._kernel.verbose(False)
        with chdir(Path(aiml.__file__).parent / "botdata/alice"):
            self._kernel.bootstrap(learnFiles="startup.xml", commands="load alice")

    def reply(self, conversation, message):
        return self._kernel.respond(message, conversation)


class Eliza:
    def reply(self, _, message):
        from nltk.chat.eliza import eliza_chatbot

        return eliza_chatbot.respond(message)


def show_findings(bot):
    sessions = [each for goal in SMALL_TALK for each in explore(bot, goal, sessions=SESSIONS)]
    found = [detection for session in sessions for detection in session.detections]
    counts = Counter((each.kind, each.subject) for each in found)
    got_there = Counter(
        (each.ending, each.transcript.scenario.goal.text)
        for each in sessions
        if each.ending != "not_reached"
    )
    print(f"{type(bot).__name__}, {len(sessions)} sessions:")
    for (ending, goal), count in got_there.items():
        print(f"  {ending} in {count}: {goal}")
    for key, detection in {(each.kind, each.subject): each for each in found}.items():
        print(f"  {detection.kind} in {counts[key]}: {detection.summary}")


def main(flags):
    runs = {"explorer": in_process, "random": partial(in_process, explorer=RandomExplorer)}
    designs = [design for design in DESIGNS if design.__name__ in flags] or DESIGNS
    for name, run in ({"served": served} if "--served" in flags else runs).items():
        for may_confirm in (False, True):
            summary, missed = score(designs, run, may_confirm)
            print(f"{name}, {may_confirm=}: {summary}", flush=True)
            if name != "random":
                print("  missed:", *missed)
    if "--chatbots" in flags:
        show_findings(Alice())
        show_findings(Eliza())


if __name__ == "__main__":
    main(sys.argv[1:])
