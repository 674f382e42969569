"""What every widget is displayed as: the live controls, and a static form for pages with no kernel."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import ipywidgets as widgets

from companion.agent.run import Run
from companion.errors import SetupError
from companion.text import clean, one_line
from companion.views.markup import COLUMN, LINE, Card

WIDGET_VIEW = "application/vnd.jupyter.widget-view+json"


@dataclass(repr=False)
class Panel(Card):
    """Not itself a widget, since ipywidgets 7 would display one with no static form."""

    widget: Any

    def _repr_mimebundle_(self, **_: Any) -> dict[str, Any]:
        view = {"version_major": 2, "version_minor": 0, "model_id": self.widget.model_id}
        return {"text/plain": repr(self), "text/html": self.html, WIDGET_VIEW: view}


def stack(*children: Any) -> Any:
    """A widget's outer box, to match `markup.frame`."""
    return widgets.VBox(children, layout={"max_width": "62em", "padding": "4px 8px", "border": f"1px solid {LINE}"})


def side_by_side(*children: Any) -> Any:
    return widgets.HBox(children, layout={"flex_flow": "row wrap", "align_items": "center"})


def in_columns(*parts: list[Any]) -> Any:
    """A column for each list of widgets, to match `markup.columns`."""
    boxes = [widgets.VBox(part, layout={"flex": f"1 1 {COLUMN}", "min_width": "0"}) for part in parts]
    return widgets.HBox(boxes, layout={"flex_flow": "row wrap", "grid_gap": "0 16px"})


class Screen:
    """A place for HTML that changes. Anyone's text goes here and never in a label, where it would be typeset."""

    def __init__(self, html: str = "") -> None:
        self.widget = widgets.HTML(layout={"min_width": "0"})
        self.show(html)

    def show(self, html: str) -> None:
        self.widget.value = f'<div class="tex2jax_ignore mathjax_ignore" style="line-height:1.45">{html}</div>'


def button(label: str, action: Callable[[], None]) -> Any:
    control = widgets.Button(description=label, layout={"width": "auto", "min_width": "4em"})
    control.on_click(lambda _: action())
    return control


def chooser(description: str, labels: list[str], start: int = 0) -> Any:
    """Buttons whose value is a position in `labels`. In a dropdown, JupyterLab would take the arrow keys."""
    options = [(one_line(clean(label), 50), at) for at, label in enumerate(labels)]
    return widgets.ToggleButtons(options=options, value=start, description=description, style={"button_width": "auto"})


def on_change(action: Callable[[], None], *controls: Any) -> None:
    """Call `action` now, and whenever one of the controls changes."""
    for control in controls:
        control.observe(lambda _: action(), "value")
    action()


def require_run(run: Any, caller: str) -> None:
    if not isinstance(run, Run):
        raise SetupError(f"{caller}() takes the Run that an agent returns, not a {type(run).__name__}.")
