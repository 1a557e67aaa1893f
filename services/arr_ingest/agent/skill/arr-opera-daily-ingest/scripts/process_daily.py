#!/usr/bin/env python3
"""Runs Counterfoil's processor. The rules have no second copy here."""

from arr_ingest.processor.command import main

if __name__ == "__main__":
    main()
