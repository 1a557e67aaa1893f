"""Fits the gate's shipped weights, with the encoder and without, and writes them to tuning.json.

Usage: python -m tests.tools.routing_gate DATA/sgd DATA/crosswoz
"""

import json
import sys
from pathlib import Path

from supervisor_router.engine import gate
from tests.support.routing import encoder
from tests.support.routing_data import DataSet, fit_gate, gate_cases, own_data_sets


def main(*folders):
    file = Path(gate.__file__).with_name("tuning.json")
    shipped = json.loads(file.read_text("utf-8")) | {"gate_features": gate.FEATURES}
    data_sets = [*map(DataSet.public, folders), *own_data_sets()]
    for tuning in shipped["tunings"]:
        encode = encoder().encode if tuning["encoder"] else None
        tuning["gate"] = fit_gate(gate_cases(data_sets, encode))
    file.write_text(json.dumps(shipped, indent=2) + "\n", "utf-8")


if __name__ == "__main__":
    main(*sys.argv[1:])
