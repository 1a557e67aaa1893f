"""Fills an installation with something for every page of the console to show."""

import random
from datetime import date, timedelta
from importlib.resources import files

from counterfoil_contracts.orchestrator.tasks import FileDeadline, TaskPlan
from counterfoil_contracts.supervisor_router.lobs import Card
from tests.support import history_forecast, invoices, opera
from tests.support.patrolling import Scripted
from tests.support.task_bots import BotServer

MARK = "'><marquee onstart=x>"
RULES = (files("counterfoil") / "samples" / "rules.yaml").read_text("utf-8")
SOP = """\
## [GLOBAL_RULES]
A flight's number alone does not mean that the flight is to be booked.

## [CONFLICT_RESOLUTION]
### Scene 1: a flight's number
- Query: "Pick me up from flight CA1234" → `car`
- Query: "Move me off flight CA1234" → `flight`
"""
_BOOKINGS = [
    *[("NET1", "T- Ctrip", 720)] * 4,
    *[("FLEX1", "", 810)] * 3,
    *[("FLEX2", "T- Meituan", 760)] * 2,
    *[("FLEX2", "T- Booking.com", 840)] * 2,
    ("LNR1", "C- Example Trading Co", 690),
    ("TOUR", "T- Example Tours", 600),
]


def arrivals(day, count, mark=""):
    chance = random.Random(f"{day}")
    return [
        opera.row(
            str(rate + chance.randrange(-80, 160, 10)),
            arrival=day,
            nights=chance.randint(1, 3),
            RESV_NAME_ID=f"{day:%m%d}{number}",
            FULL_NAME=f"Guest {number}{mark}",
            RATE_CODE=code,
            COMPANY_NAME=company or mark,
        )
        for number, (code, company, rate) in enumerate(chance.choices(_BOOKINGS, k=count))
    ]


class Office:
    """`mark` is added to every text that a person, a file or a target supplies."""

    def __init__(self, stack, user, colleague, property, mark=""):
        self.stack, self.user, self.colleague = stack, user, colleague
        self.property, self.mark = property, mark
        self.client = user.client

    def furnish(self, days):
        self._hotel(days)
        self._files()
        self._claims()
        self._routing()
        self._patrol()
        self._conversations()
        self._tasks()

    def _send(self, content, name):
        file = {"file": (f"{name}{self.mark}.xml", content)}
        return self.user.http.post("/arr/jobs?wait=120", files=file).raise_for_status()

    def _hotel(self, days):
        self.client.arr.put_rules(self.property, f"# {self.mark}\n{RULES}")
        month = [date(2026, 3, 1) + timedelta(n) for n in range(days)]
        for part in (month[:2], month[3:]):  # the third day's file is missing
            rows = [row for day in part for row in arrivals(day, 30 + day.day % 7 * 3, self.mark)]
            self._send(opera.export(rows, self.property), "arrivals")
        self._send(opera.export(arrivals(opera.DAY, 48, self.mark), self.property), "corrected")
        self._send(opera.export([opera.row(f"n/a{self.mark}")], self.property), "unreadable")
        history_forecast.put_profile(self.user, self.property)
        for occupied in (60, 64):  # two versions
            history_forecast.send(
                self.user, self.property, [history_forecast.night(opera.DAY, occupied)]
            )

    def _files(self):
        page = self.client.files.save_html("<h1>Notes</h1>", f"notes{self.mark}.html")
        self.client.files.share(page, self.colleague.id)
        theirs = self.colleague.client.files.save_html("<h1>Plan</h1>", f"plan{self.mark}.html")
        self.colleague.client.files.share(theirs, self.user.id)

    def _claim(self, user, amount):
        line = {"amount": amount, "currency": "CNY", "date": str(date.today()), "category": "meals"}  # noqa: DTZ011
        line |= {"merchant": f"Noodle House{self.mark}", "reason": f"Team lunch{self.mark}"}
        claim = user.client.expenses.create([line])
        file = {"file": (f"invoice{self.mark}.pdf", invoices.Invoice().pdf())}
        receipt = user.http.post("/receipts", files=file).raise_for_status().json()
        return user.client.expenses.attach(claim.claim_id, receipt["attachment_id"]).claim_id

    def _claims(self):
        self._claim(self.user, "86.00")
        approved, waiting = (self._claim(self.colleague, amount) for amount in ("128.00", "95.50"))
        for claim_id in (approved, waiting):
            self.colleague.client.expenses.step(claim_id, "submit")
        self.client.expenses.step(approved, "approve", f"Within policy{self.mark}")
        self.client.expenses.create_batch()

    def _routing(self):
        cards = [
            Card(name="car", description=f"Airport cars{self.mark}", examples=["I need a car"]),
            Card(name="flight", description="Flights", examples=["Book me a flight"]),
        ]
        self.client.routing.put_lob(self.property, cards, sop=f"{SOP}\n{self.mark}")
        decision = self.client.routing.route(self.property, f"Meet me at the gate{self.mark}")
        self.client.routing.correct(decision.decision_id, "car")

    def _patrol(self):
        failing = Scripted(lambda _: f"Traceback (most recent call last): KeyError{self.mark}")
        with BotServer(failing) as target:
            campaign = self.client.patrol.create_campaign(
                {
                    "name": f"Booking assistant{self.mark}",
                    "target": {"kind": "http", "url": target.url},
                    "resident": False,
                    "exploration_seeds": {"goals": [f"Book a table for two{self.mark}"]},
                }
            )
            for _ in range(2):
                self.client.patrol.beat(campaign.id)

    def _conversations(self):
        ask = self.client.assistant.ask
        figures = ask(f"What was the ARR by channel at {self.property} on 5 March 2026?")
        report = f"Make me a channel report for {self.property} for March 2026"
        ask(report, conversation_id=figures.conversation_id)
        ask(f"Dinner, 240 yuan{self.mark}")
        draft = ask("Taxi yesterday, 58 yuan")
        ask("Submit it", conversation_id=draft.conversation_id)
        draft = ask("Parking today, 20 yuan")
        submitting = ask("Submit it", conversation_id=draft.conversation_id)
        self.client.assistant.decide(submitting.confirmation.id, "approve")

    def _tasks(self):
        plan = TaskPlan(name=f"Risks{self.mark}", routine="expense_risk_check", cron="0 9 29 2 *")
        self.client.tasks.create(plan)
        self.client.webhooks.create(f"{self.stack.url}/healthz?{self.mark}", ["share.renewed"])
        self.client.tasks.set_deadline(self.property, FileDeadline(time_zone="Asia/Shanghai"))
