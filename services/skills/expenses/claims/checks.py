"""What the policy and the receipts say against a claim."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from decimal import Decimal
from typing import Literal

from counterfoil_contracts.i18n import Language
from counterfoil_contracts.orchestrator.expenses import (
    Claim,
    ExpenseReceipt,
    Limit,
    Line,
    Policy,
)
from counterfoil_contracts.orchestrator.runs import RiskFlag
from skills.expenses.claims.sums import total_in, value_in
from skills.expenses.receipts.identity import bare, distinct, keys_of
from skills.expenses.replies import money, say

_APART = timedelta(days=31)  # a ticket is bought ahead, and an invoice is often asked for later


@dataclass(frozen=True)
class Checks:
    policy: Policy
    today: date
    language: Language

    def flag(
        self, code: str, level: Literal["warn", "block"] = "warn", **fields: object
    ) -> RiskFlag:
        return RiskFlag(code=code, level=level, detail=say(f"flag_{code}", self.language, **fields))

    def of_claim(self, claim: Claim, same_days: Sequence[Line] = ()) -> Iterator[RiskFlag]:
        """`same_days` are from the owner's other claims, and count towards a day's limit."""
        for number, line in enumerate(claim.lines, 1):
            yield from self._of_line(number, line, claim)
        for limit in self.policy.limits:
            yield from self._of_limit(limit, claim, same_days)
        seen: set[str] = set()
        for receipt in claim.receipts:
            yield from self.of_receipt(receipt)
            yield from self._of_date(receipt, claim)
            if seen & keys_of(receipt):
                yield self.flag("attached_twice", file=receipt.file.file_name)
            seen |= keys_of(receipt)
        yield from self._of_cover(claim)

    def of_receipt(self, receipt: ExpenseReceipt) -> Iterator[RiskFlag]:
        name = receipt.file.file_name
        for mark in receipt.review:
            yield self.flag(f"receipt_{mark}", file=name, date=receipt.date, total=receipt.total)
        for code, printed, ours in (
            ("other_buyer", receipt.buyer, self.policy.company_names),
            ("other_tax_id", receipt.buyer_tax_id, self.policy.company_tax_ids),
        ):
            if ours and (receipt.buyer or printed) and bare(printed) not in map(bare, ours):
                yield self.flag(code, file=name, printed=printed or "-")

    def _of_date(self, receipt: ExpenseReceipt, claim: Claim) -> Iterator[RiskFlag]:
        if (day := receipt.date) and all(abs(x.date - day) > _APART for x in claim.lines):
            yield self.flag("other_date", file=receipt.file.file_name, date=day, days=_APART.days)

    def _of_line(self, number: int, line: Line, claim: Claim) -> Iterator[RiskFlag]:
        if value_in(claim.currency, line) is None:
            currencies = {"currency": line.currency, "home": claim.currency}
            yield self.flag("rate_missing", "block", line=number, **currencies)
        if line.date > self.today:
            yield self.flag("future_date", "block", line=number)
        submitted = [step.at.date() for step in claim.history if step.action == "submit"]
        days = self.policy.claim_within_days
        if days and (min([self.today, *submitted]) - line.date).days > days:
            yield self.flag("late", line=number, days=days)
        if any((x.date, x.amount) == (line.date, line.amount) for x in claim.lines[: number - 1]):
            yield self.flag("repeated_line", line=number)

    def _of_limit(
        self, limit: Limit, claim: Claim, same_days: Sequence[Line]
    ) -> Iterator[RiskFlag]:
        groups: defaultdict[object, list[Line]] = defaultdict(list)
        for number, line in enumerate(claim.lines):
            if limit.category in (None, line.category):
                groups[{"line": number, "day": line.date, "claim": 0}[limit.per]].append(line)
        for line in same_days if limit.per == "day" else ():
            comparable = claim.currency in (line.currency, self.policy.currency)
            if comparable and line.date in groups and limit.category in (None, line.category):
                groups[line.date].append(line)
        rule = rule_in_words(limit, self.language)
        if groups and claim.currency not in limit.amounts:
            yield self.flag("limit_unchecked", limit.level, rule=rule, currency=claim.currency)
            return
        for lines in groups.values():
            if (spent := total_in(claim.currency, lines)) > (most := limit.amounts[claim.currency]):
                figures = {
                    "spent": money(spent, claim.currency),
                    "most": money(most, claim.currency),
                }
                yield self.flag("over_limit", limit.level, rule=rule, **figures)

    def _of_cover(self, claim: Claim) -> Iterator[RiskFlag]:
        threshold = self.policy.receipt_above.get(claim.currency)
        if not claim.receipts and threshold is not None and claim.total > threshold:
            yield self.flag("no_receipt", threshold=money(threshold, claim.currency))
        read = distinct([receipt for receipt in claim.receipts if receipt.total])
        for currency in sorted({line.currency for line in claim.lines}) if read else ():
            claimed = sum((x.amount for x in claim.lines if x.currency == currency), Decimal(0))
            same = (r.total or Decimal(0) for r in read if r.currency in (currency, None))
            if claimed > (covered := sum(same, Decimal(0))):
                figures = {"claimed": money(claimed, currency), "covered": money(covered, currency)}
                yield self.flag("above_receipts", "warn", **figures)


def rule_in_words(limit: Limit, language: Language) -> str:
    what = say(f"category_{limit.category or 'all'}", language)
    return say(f"per_{limit.per}", language, what=what)
