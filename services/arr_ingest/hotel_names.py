"""The names by which questions call a hotel. Each must mean that hotel and nothing else."""

from collections.abc import Sequence
from datetime import date

from counterfoil_contracts.arr_ingest.figure_labels import COMPARISONS, DIMENSIONS, METRICS
from counterfoil_contracts.arr_ingest.properties import KnownProperty, PutProfile
from counterfoil_contracts.i18n import LANGUAGES, Text
from counterfoil_contracts.validation import invalid_field
from counterfoil_text import DateSpan, ReadingPolicy, fold, plain, read_spans

_AS_IN_A_QUESTION = ReadingPolicy(bare_numbers=True)


def distinct_names(profile: PutProfile, others: Sequence[KnownProperty]) -> list[str]:
    """The profile's names, without repeats. Raises if one would make a question ambiguous."""
    taken = {_key(name): each.property for each in others for name in (each.property, *each.names)}
    for field, name in [("property", profile.property), *(("names", n) for n in profile.names)]:
        if other := taken.get(_key(name)):
            raise invalid_field(field, Text("{name} already means {other}", name=name, other=other))
        if field == "names" and _has_another_meaning(name):
            raise invalid_field(
                field, Text("in a question, {name} would be read as a date or a figure", name=name)
            )
    return list({_key(name): name for name in reversed(profile.names)}.values())[::-1]


def _key(name: str) -> str:
    return fold(plain(name)).casefold()


def _has_another_meaning(name: str) -> bool:
    terms = {
        _key(word)
        for code, label in (*METRICS.items(), *DIMENSIONS.items(), *COMPARISONS.items())
        for word in (code, *map(label.render, LANGUAGES))
    }
    spans = read_spans(name, date(2000, 1, 1), _AS_IN_A_QUESTION)
    is_date = any(isinstance(span, DateSpan) and span.text == name for span in spans)
    return is_date or _key(name) in terms or not any(map(str.isalpha, name))
