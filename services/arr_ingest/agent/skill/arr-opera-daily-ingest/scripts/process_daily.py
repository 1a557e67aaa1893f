#!/usr/bin/env python3
"""Runs Counterfoil's processor, which the export has copied into `lib`."""

import sys
from pathlib import Path

SKILL = Path(__file__).resolve().parents[1]

if __name__ == "__main__":
    sys.path.insert(0, str(SKILL / "scripts/lib"))
    try:
        from arr_ingest.processor.command import main
    except ImportError as error:
        sys.exit(f"{error}. With Python 3.11 or later: pip install -r {SKILL / 'requirements.txt'}")
    main(SKILL / "assets")
