"""What a learner sees: traces, pictures and widgets. Heavy libraries are imported only by the views that use them."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from companion.views.comparison import compare as compare
    from companion.views.diagrams import diagram as diagram
    from companion.views.guard_sliders import guard_lab as guard_lab
    from companion.views.player import play as play
    from companion.views.playground import parser_playground as parser_playground
    from companion.views.plots import plot_counts as plot_counts
    from companion.views.plots import plot_lines as plot_lines
    from companion.views.plots import plot_rates as plot_rates
    from companion.views.plots import plot_tokens as plot_tokens
    from companion.views.question import Question as Question
    from companion.views.quiz import ask as ask
    from companion.views.role_play import be_the_model as be_the_model
    from companion.views.tables import table as table

_HOMES = {
    "Question": "question",
    "ask": "quiz",
    "be_the_model": "role_play",
    "compare": "comparison",
    "diagram": "diagrams",
    "guard_lab": "guard_sliders",
    "parser_playground": "playground",
    "play": "player",
    "plot_counts": "plots",
    "plot_lines": "plots",
    "plot_rates": "plots",
    "plot_tokens": "plots",
    "table": "tables",
}
__all__ = list(_HOMES)

if not TYPE_CHECKING:  # Hidden from a type checker, which would otherwise accept any misspelt name.

    def __getattr__(name: str) -> Any:
        if name not in _HOMES:
            raise AttributeError(f"companion.views has no {name}. It has: {', '.join(_HOMES)}.")
        return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
