import json


def published(stack, event, **fields):
    """The events of this type and with these fields that their owner has sent or is about to."""
    wanted = "SELECT envelope FROM outbox WHERE subject = %s ORDER BY id"
    rows = stack.sql(event.owner, wanted, event.subject())
    events = (event(**json.loads(row.envelope)["body"]) for row in rows)
    return [each for each in events if dict(each).items() >= fields.items()]
