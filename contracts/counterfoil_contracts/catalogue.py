"""Every message of the contracts. The routes and the AsyncAPI file are made from this list."""

import importlib
import pkgutil

import counterfoil_contracts
from counterfoil_contracts.messages import Command, Event, Message, Query


def catalogue() -> list[type[Message]]:
    found = pkgutil.walk_packages(counterfoil_contracts.__path__, "counterfoil_contracts.")
    return [
        value
        for module in (importlib.import_module(info.name) for info in found)
        for value in vars(module).values()
        if isinstance(value, type)
        and issubclass(value, Command | Event)
        and value.__module__ == module.__name__
        and not issubclass(Query, value)
        and (issubclass(value, Command) or hasattr(value, "event_type"))
        and "[" not in value.__name__
    ]
