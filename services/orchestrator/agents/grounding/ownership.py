"""Whether a record belongs to the names that a sentence puts beside a figure."""

from orchestrator.agents.grounding.index import Index
from orchestrator.agents.grounding.records import Fact, Record
from orchestrator.agents.grounding.statements import Group, Statement
from orchestrator.agents.grounding.words import cue


def same_names(said: Statement, fact: Fact, index: Index) -> bool:
    record = fact.record
    owners = (group for group in said.owners if not group[0].is_day)
    hints = (group for group in said.hints if not group[0].is_day)
    return all(_stands_beside(group, said, record, index) for group in owners) and not any(
        _has_a_rival(group, record, index) for group in hints
    )


def _stands_beside(group: Group, said: Statement, record: Record, index: Index) -> bool:
    if any(mention.is_invented for mention in group):
        return False
    held = [record in index.beside(mention.names) for mention in group]
    if len(group) > 1 and (said.is_total or cue("everything", said.clause.text)):
        return all(held) or (any(held) and not said.is_total)
    return any(held) or (
        index.is_incidental(group[0].names) and not _has_a_rival(group, record, index)
    )


def _has_a_rival(group: Group, record: Record, index: Index) -> bool:
    if any(record in index.beside(mention.names) for mention in group):
        return False
    return any(group[0].kind in outer.names.values() for outer in record.chain[:-1])


def is_named(row: Record, said: Statement, index: Index) -> bool:
    mentions = [mention for group in (*said.owners, *said.hints) for mention in group]
    days = {days.first for mention in mentions for days in mention.days if days.count == 1}
    named = index.with_ids(frozenset(name for mention in mentions for name in mention.names))
    if row.children and row.lists:
        named |= said.named
    others = row.rows[1] if row.rows[0] is row else row.rows[0]
    own_days = {day for _, day in row.days} - {day for _, day in others.days}
    return (
        not named.isdisjoint(row.names)
        or not days.isdisjoint(own_days)
        or (not row.names and not own_days)
    )
