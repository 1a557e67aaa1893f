"""Reads the word lists and other data files that ship in a package."""

import tomllib
from importlib.resources import files
from typing import Any


def data_file(package: str, name: str) -> str:
    return (files(package) / name).read_text(encoding="utf-8")


def toml_file(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads(data_file(package, name))
