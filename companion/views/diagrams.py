"""Finding and drawing the course's figures, which are in `figures/`."""

import pkgutil
from collections.abc import Callable
from functools import cache
from importlib import import_module
from inspect import getdoc

from companion.errors import SetupError
from companion.views import figures
from companion.views.picture import Picture, picture
from companion.views.sketch import Sketch

Drawing = Callable[[Sketch], None]
_DRAWINGS: dict[str, tuple[Drawing, int]] = {}


def diagram(name: str) -> Picture:
    """One of the course's figures, such as "cycle"."""
    if name not in diagram_names():
        raise SetupError(f"There is no diagram called {name!r:.40}. Choose from: {', '.join(diagram_names())}.")
    return _drawn(name)


def figure(height: int) -> Callable[[Drawing], Drawing]:
    """Offer a drawing under its function's name. Its docstring is the alt text."""

    def add(draw: Drawing) -> Drawing:
        first, _ = _DRAWINGS.setdefault(draw.__name__, (draw, height))
        if first.__module__ != draw.__module__:
            raise SetupError(f"{first.__module__} and {draw.__module__} both draw {draw.__name__}. Rename one.")
        return draw

    return add


@cache
def diagram_names() -> list[str]:
    for module in pkgutil.iter_modules(figures.__path__):
        import_module(f"{figures.__name__}.{module.name}")
    return sorted(_DRAWINGS)


@cache
def _drawn(name: str) -> Picture:
    draw, height = _DRAWINGS[name]
    return picture(lambda canvas: draw(Sketch(canvas)), height, f"Diagram. {' '.join((getdoc(draw) or '').split())}")
