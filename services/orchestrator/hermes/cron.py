"""When a cron expression fires next."""

from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.validation import invalid_field


def next_firing(cron: str, time_zone: str, after: datetime) -> datetime:
    if len(cron.split()) != 5:  # CronSim would read a sixth field as seconds
        raise _invalid(Text("wrong number of fields"))
    try:
        firings = (
            at.astimezone(UTC) for at in CronSim(cron, after.astimezone(ZoneInfo(time_zone)))
        )
        # In the hour that repeats, CronSim gives a fixed time's first occurrence, even if past.
        return next(at for at in firings if at > after)
    except CronSimError:
        raise _invalid(Text("a field is not valid")) from None
    except StopIteration:
        raise _invalid(Text("it never fires")) from None


def _invalid(reason: Text) -> InvalidRequest:
    return invalid_field(
        "cron", Text("{reason}. Write five fields, such as 0 9 * * 1-5.", reason=reason)
    )
