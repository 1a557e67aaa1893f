"""Writes OPERA "History and Forecast" files for tests, and sends them."""

from decimal import Decimal

from tests.support.opera import oracle_date

_SUMS = {
    "SUMCALC_OCCROOMSPERREPORT": "CF_CALC_OCC_ROOMS",
    "SUMCALC_INVROOMSPERREPORT": "CF_CALC_INV_ROOMS",
    "SUMREVENUEPERREPORT": "REVENUE",
    "SUMARRIVAL_ROOMSPERREPORT": "ARRIVAL_ROOMS",
    "SUMDEPARTURE_ROOMSPERREPORT": "DEPARTURE_ROOMS",
}


def night(day, occupied=60, revenue="6000", available=100, **fields):
    """One row. `fields` are OPERA's tags, and replace the usual values."""
    return {
        "REVENUE": revenue,
        "NO_ROOMS": occupied,
        "IND_DEDUCT_ROOMS": occupied,
        "GRP_DEDUCT_ROOMS": 0,
        "ARRIVAL_ROOMS": occupied // 2,
        "DEPARTURE_ROOMS": occupied // 3,
        "COMPLIMENTARY_ROOMS": 0,
        "HOUSE_USE_ROOMS": 0,
        "NO_SHOW_ROOMS": "",
        "CONSIDERED_DATE": oracle_date(day),
        "CHAR_CONSIDERED_DATE": f"{day:%m/%d/%y %a}",
        "IND_DEDUCT_REVENUE": revenue,
        "GRP_DEDUCT_REVENUE": 0,
        "CF_CALC_OCC_ROOMS": occupied,
        "CF_CALC_INV_ROOMS": available,
        "CF_AVERAGE_ROOM_RATE": f"{Decimal(revenue) / occupied:f}" if occupied else 0,
        "CF_OCCUPANCY": Decimal(100 * occupied) / available if available else 0,
    } | fields


def page(history=(), forecast=()):
    history = [row | {"NO_SHOW_ROOMS": row["NO_SHOW_ROOMS"] or 0} for row in history]
    blocks = [
        _element(
            "G_REC_TYPE",
            _element("REC_TYPE", code),
            _element("LIST_G_CONSIDERED_DATE", *(_fields("G_CONSIDERED_DATE", r) for r in rows)),
        )
        for code, rows in (("A_STAT", history), ("B_FORE", forecast))
        if rows
    ]
    return _element("G_GPAGEID", _element("GPAGEID"), _element("LIST_G_REC_TYPE", *blocks))


def document(pages, totals):
    stated = [_element(tag, value) for tag, value in totals.items()]
    root = _element("HISTORY_FORECAST", _element("LIST_G_GPAGEID", *pages), *stated)
    return f'<?xml version="1.0" encoding="UTF-8"?>\n{root}'.encode()


def export(history=(), forecast=(), **totals):
    """A file of these `night`s. `totals` replace OPERA's own sums."""
    rows = [*history, *forecast]
    sums = {
        total: totals.get(total) or f"{sum((Decimal(row[tag]) for row in rows), Decimal()):f}"
        for total, tag in _SUMS.items()
    }
    return document([page(history, forecast)], sums | totals)


def put_profile(user, hotel, currency="CNY", time_zone="Asia/Shanghai", names=()):
    profile = {"currency": currency, "time_zone": time_zone, "names": list(names)}
    user.http.put(f"/arr/properties/{hotel}", json=profile).raise_for_status()


def send(user, hotel, history=(), forecast=(), *, as_of=None):
    """Uploads a file for a hotel that has a profile, and gives the completed job's JSON."""
    params = {"property": hotel, "wait": 60} | ({"as_of": str(as_of)} if as_of else {})
    reply = user.http.post("/arr/jobs", params=params, content=export(history, forecast))
    job = reply.raise_for_status().json()
    assert job["status"] == "completed", job
    return job


def _fields(tag, fields):
    return _element(tag, *(_element(name, value) for name, value in fields.items()))


def _element(tag, *content):
    return f"<{tag}>{''.join(map(str, content))}</{tag}>\n"
