"""Finding each lesson's files in this package, so that nothing has to list them."""

import pkgutil
from importlib import import_module
from pathlib import Path
from types import ModuleType
from typing import Any


def modules_named(prefix: str) -> list[ModuleType]:
    found = pkgutil.iter_modules([str(Path(__file__).parent)])
    return [import_module(f"{__package__}.{module.name}") for module in found if module.name.startswith(prefix)]


def gathered(table: str) -> dict[Any, Any]:
    """`PREDICTIONS` or `EXPLANATIONS`, from every `predictions*.py`. They load the widgets, so ask only when needed."""
    return {key: value for module in modules_named("predictions") for key, value in vars(module).get(table, {}).items()}
