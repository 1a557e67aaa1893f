"""Synthetic hotel data. All of a hotel's files come from one simulated book, so they agree."""

from counterfoil.synthetic.book import Booking, Hotel, Segment, demo_hotels
from counterfoil.synthetic.files import arrivals_xml, budget_csv, history_forecast_xml, rules_yaml

__all__ = [
    "Booking",
    "Hotel",
    "Segment",
    "arrivals_xml",
    "budget_csv",
    "demo_hotels",
    "history_forecast_xml",
    "rules_yaml",
]
