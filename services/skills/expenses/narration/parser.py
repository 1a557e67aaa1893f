"""Divides a message into expenses, and fills in the fields of each."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import date
from decimal import Decimal
from itertools import islice, pairwise

from counterfoil_text import DateSpan, ReadingPolicy, read_spans
from counterfoil_text.currencies import currencies_of, sign_in
from counterfoil_text.normalize import BLANK, HAN, blank, fold
from skills.expenses.narration import topics
from skills.expenses.narration.amounts import Amount, amounts_of, choose_amount
from skills.expenses.narration.dates import choose_day, named_days
from skills.expenses.narration.figures import figures_in, without_lookalikes
from skills.expenses.narration.slots import ParsedExpense, Slot
from skills.expenses.narration.words import tidy, words

_POLICY = ReadingPolicy(weeks_ago="day", short_weekdays=True, informal=True)
MAX_CHARACTERS = 2000
_SUMS_TRIED = 3  # each try divides the whole message anew

_BREAKS = [
    re.compile(pattern)
    for pattern in (r"[;。\n]|\. ", "[,:]", r"\b(?:and|plus|then)\b|[和跟+&]|还有|另外|然后|以及")
]
_ANOTHER_LEG = re.compile(words("turns", "another_leg"))
_LISTED = re.compile(r"(?:^|(?<=\s)|(?<=[;:。]))\(?(\d\d?)(?:[);]|\.(?!\d)|\.(?=\d\d?月))")
_JOINED = re.compile(r"\d[^\d,]{0,8}(?:[和跟+;]|\band|\bplus) ?$")
_RATE = re.compile(
    rf"{words('money', 'rate')}(?:[ :是为按]|改[成为]|is|of|to|was)*"
    rf"(?P<it>\d{{1,6}}(?:\.\d{{1,8}})?)"
    r"(?![\d,]* ?(?:[元块/]|dollars|per|a night))"
)


@dataclass
class _Part:
    """The part of a message that describes one expense."""

    start: int
    end: int
    amounts: list[Amount]


def parse_expenses(message: str, today: date, home: str) -> list[ParsedExpense]:
    """Returns at least one expense, which may be empty. `home` is the company's currency."""
    return _Parser(tidy(message), today, home).expenses()


def _unnumbered(text: str) -> str:
    """Replaces the 1, 2, 3 of a list with line breaks."""
    listed: list[re.Match[str]] = []
    for mark in _LISTED.finditer(text):
        if int(mark[1]) == len(listed) + 1:
            listed.append(mark)
    for mark in listed if len(listed) > 1 else ():
        text = text[: mark.start()] + "\n".ljust(len(mark[0])) + text[mark.end() :]
    return text


class _Parser:
    def __init__(self, as_typed: str, today: date, home: str) -> None:
        self.too_long = len(as_typed) > MAX_CHARACTERS
        self.as_typed, self.today, self.home = as_typed[:MAX_CHARACTERS], today, home
        self.folded = text = _unnumbered(fold(self.as_typed))
        self.reason, self.rate = topics.STATED_REASON.search(text), _RATE.search(text)
        text = blank(text, *self.rate.span()) if self.rate else text
        spans = read_spans(without_lookalikes(text), today, _POLICY)
        self.days = named_days([span for span in spans if isinstance(span, DateSpan)], text, today)
        for day in self.days:
            text = blank(text, day.start, day.end)
        figures = list(figures_in(spans, text, self.as_typed))
        self.amounts = amounts_of(figures, text)
        for figure in figures:
            if figure.firm or len(figures) == 1 or not figure.unsure:
                text = blank(text, figure.start, figure.end)
        self.text = text
        """The folded text, with its dates and figures blanked."""

    def expenses(self) -> list[ParsedExpense]:
        whole = _Part(0, len(self.text), self.amounts)
        if self.too_long and self.amounts:
            return [replace(self._expense(whole), amount=Slot(doubt="unclear"))]
        parts = self._parts(self.amounts)
        for total in islice(filter(self._may_be_the_sum, self.amounts), _SUMS_TRIED):
            rest = self._parts([amount for amount in self.amounts if amount is not total])
            if len(rest) < 2:
                continue
            items = [self._amount(part).value or Decimal(0) for part in rest]
            if sum(items) == total.value:
                parts = rest
                break
            if total.role == "total" and all(items):
                doubt = Slot(doubt="several", options=(total.value, sum(items, Decimal(0))))
                return [replace(self._expense(whole), amount=doubt)]
        return self._inherit([self._expense(part) for part in parts or [whole]])

    def _may_be_the_sum(self, amount: Amount) -> bool:
        stands_out = amount.role == "total" or amount is self.amounts[0]
        return stands_out and not self._has_subject(amount)

    def _has_subject(self, amount: Amount) -> bool:
        clause = re.split("[,;:。\n]", self.text[: amount.figure.start])[-1]
        return bool(topics.category_of(clause, guess=False))

    def _parts(self, amounts: Sequence[Amount]) -> list[_Part]:
        cuts = [0, *(self._boundary(a, b) for a, b in pairwise(amounts)), len(self.text)]
        parts: list[_Part] = []
        for amount, (start, end) in zip(amounts, pairwise(cuts), strict=False):
            part = _Part(start, end, [amount])
            if parts and not self._are_separate(parts[-1], part):
                parts[-1].amounts.append(amount)
                parts[-1].end = end
            else:
                parts.append(part)
        return parts

    def _boundary(self, first: Amount, second: Amount) -> int:
        start, end = first.figure.end, second.figure.start
        for pattern in _BREAKS:
            if match := pattern.search(self.text, start, end):
                return match.end()
        leads = topics.category_of(self.text[: self.amounts[0].figure.start])
        return start if leads else end

    def _are_separate(self, first: _Part, second: _Part) -> bool:
        """Whether `second` describes another expense, and not more about `first`."""
        amount, text = second.amounts[0], self.text[second.start : second.end]
        theirs = topics.category_of(text, guess=amount.role == "plain").value
        new_subject = theirs or _ANOTHER_LEG.search(text)
        # `first` grows with each figure of a list, so it is read only if that may matter.
        if amount.role in ("extra", "discount") or not (new_subject or self._date(second)):
            return False
        ours = topics.category_of(self.text[first.start : first.end]).value
        if ours is None:
            return False
        if theirs not in (None, ours):
            return True
        if any(a.figure.unsure and not a.figure.firm for a in first.amounts):
            return False
        alike = amount.role == first.amounts[-1].role and amount.role != "unit"
        return alike and bool(new_subject or self._date(first))

    def _candidates(self, part: _Part) -> list[Amount]:
        """If one figure is surely money, bare whole numbers are taken to be something else."""
        if not any(a.figure.firm and a.role in ("plain", "total", "net") for a in part.amounts):
            return [a for a in part.amounts if a.figure.firm or not a.figure.unsure] or part.amounts
        return [a for a in part.amounts if a.figure.firm or not self._is_stray(a, part)]

    def _is_stray(self, amount: Amount, part: _Part) -> bool:
        if amount.role != "plain" or any(a.rough for a in part.amounts):
            return False
        listed = self._has_subject(amount) or _JOINED.search(self.folded[: amount.figure.start])
        priced = amount.value % 1 or (amount.value > 9 and listed)
        return amount.figure.unsure or not priced

    def _amount(self, part: _Part) -> Slot[Decimal]:
        return choose_amount(
            self._candidates(part), self.text[part.start : part.end], part.start, self.as_typed
        )

    def _date(self, part: _Part) -> Slot[date]:
        named = [day for day in self.days if part.start <= day.start < part.end]
        return choose_day(named, self.folded, self.as_typed, self.today)

    def _currency(self, sign: str) -> Slot[str]:
        codes = currencies_of(sign, self.home, self.folded)
        return Slot(codes[0], sign) if len(codes) == 1 else Slot(None, sign, "several", codes)

    def _expense(self, part: _Part) -> ParsedExpense:
        span = slice(part.start, part.end)
        text, as_typed, amount = self.text[span], self.as_typed[span], self._amount(part)
        ranked = sorted(part.amounts, key=lambda a: a.value != amount.value)
        sign = next((a.figure.sign for a in ranked if a.figure.sign), None) or sign_in(text)
        if self.reason:
            stated = self.as_typed[slice(*self.reason.span("it"))].strip(" .")[:200]
            reason = Slot(stated, stated)
        else:
            reason = topics.reason_of(text, as_typed)
        about = topics.STATED_MERCHANT.sub(BLANK, topics.STATED_REASON.sub(BLANK, text))
        rate = Decimal(self.rate["it"]) if self.rate else None
        return ParsedExpense(
            amount=amount,
            currency=self._currency(sign) if sign else Slot(),
            date=self._date(part),
            category=topics.category_of(about) or topics.category_of(text if amount else ""),
            merchant=topics.merchant_of(text, as_typed),
            reason=reason,
            rate=Slot(rate or None, self.rate[0] if self.rate else ""),
        )

    def _inherit(self, parsed: list[ParsedExpense]) -> list[ParsedExpense]:
        """A date, a category or a currency that is said once holds for the expenses after it."""
        closing = len(self.days) == 1 and self.amounts and parsed[-1].date
        if closing and self.days[0].start > self.amounts[-1].figure.start:
            parsed[0] = replace(parsed[0], date=parsed[-1].date)
        currencies = [one.currency for one in parsed if one.currency]
        if len({currency.value for currency in currencies}) == 1:
            shared = currencies[0]
            if shared.value and shared.value != self.home and re.search(HAN, self.text):
                # In Chinese a bare figure is most often in yuan, even beside one that is not.
                shared = Slot(said=shared.said, doubt="several", options=(self.home, shared.value))
            parsed = [replace(one, currency=one.currency or shared) for one in parsed]
        for n in range(1, len(parsed)):
            one, last = parsed[n], parsed[n - 1]
            parsed[n] = replace(
                one, date=one.date or last.date, category=one.category or last.category
            )
        return parsed
