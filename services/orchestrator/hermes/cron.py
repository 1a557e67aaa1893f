from datetime import UTC, datetime
from zoneinfo import ZoneInfo

from cronsim import CronSim, CronSimError

from counterfoil_contracts.refusals import InvalidRequest


def next_firing(cron: str, time_zone: str, after: datetime) -> datetime:
    try:
        return next(CronSim(cron, after.astimezone(ZoneInfo(time_zone)))).astimezone(UTC)
    except (CronSimError, StopIteration) as error:
        raise InvalidRequest(
            f"cron: {str(error) or 'it never fires'}. Write five fields, such as 0 9 * * 1-5."
        ) from None
