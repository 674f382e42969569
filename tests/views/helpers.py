"""Scripted runs to look at, and ways to read and work a widget with no browser."""

from collections.abc import Iterator
from html.parser import HTMLParser
from typing import Any

from companion import Run, run_agent, run_tool_agent, scripted, tool_call

AWKWARD = '<img src="x"> <b>bold</b> costs $5 and $6 \\(x\\) &amp;'
RUNAWAY = ["Suppose that it is true.", "Then it follows.", "Or perhaps not.", *["Let me look at it again."] * 11]


def marker_run(replies: list[Any], task: str = "A task", **options: Any) -> Run:
    client, model = scripted(replies)
    options = {"max_turns": len(replies), "stuck_threshold": None} | options
    return run_agent(task, client=client, model=model, show=False, **options)


def echo(words: str) -> str:
    """Say it back."""
    return words


def tool_run(words: str = "hello") -> Run:
    client, model = scripted([tool_call("echo", words=words), f"It said {words}"])
    return run_tool_agent(f"Echo {words}", [echo], client=client, model=model, show=False)


class Page(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self.tags: set[str] = set()
        self.text = ""
        self.feed(html)

    def handle_starttag(self, tag: str, attrs: Any) -> None:
        self.tags.add(tag)

    def handle_data(self, data: str) -> None:
        self.text += data


def parts(widget: Any) -> Iterator[Any]:
    yield widget
    for child in getattr(widget, "children", ()):
        yield from parts(child)


def control(panel: Any, description: str) -> Any:
    (found,) = (part for part in parts(panel.widget) if getattr(part, "description", None) == description)
    return found


def live_html(panel: Any) -> str:
    return "".join(part.value for part in parts(panel.widget) if type(part).__name__ == "HTML")


def seen(panel: Any) -> str:
    return Page(live_html(panel)).text
