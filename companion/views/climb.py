"""The plot of lesson 13: each version of an agent, with what it passed and what it cost."""

from collections.abc import Mapping
from textwrap import fill
from typing import TYPE_CHECKING

from companion.errors import SetupError
from companion.evaluation import Report
from companion.text import one_line
from companion.views.markup import AMBER, BLUE
from companion.views.picture import Picture, picture

if TYPE_CHECKING:
    from matplotlib.figure import Figure

MOST_VERSIONS = 20


def plot_climb(reports: Mapping[str, Report]) -> Picture:
    """A row for each report from `evaluate`, in order: the tasks passed, beside the tokens for each pass."""
    if not (isinstance(reports, Mapping) and 0 < len(reports) <= MOST_VERSIONS) or not all(
        isinstance(report, Report) for report in reports.values()
    ):
        raise SetupError(f'plot_climb() takes 1 to {MOST_VERSIONS} reports, as in {{"first try": evaluate(agent)}}.')
    names = [one_line(str(name), 40) for name in reports]
    passed = [report.passed for report in reports.values()]
    scores = [f"{report.passed} of {len(report.results)}" for report in reports.values()]
    tokens = [round((report.tokens or 0) / report.passed) if report.passed else 0 for report in reports.values()]
    costs = [f"{each:,}" if each else "no figure" for each in tokens]
    most_tasks = max(len(report.results) for report in reports.values())

    def draw(figure: "Figure") -> None:
        figure.set_layout_engine("constrained")
        left, right = figure.subplots(1, 2, sharey=True)
        for axes, title, values, labels, colour, most in [
            (left, "Tasks passed", passed, scores, BLUE, most_tasks),
            (right, "Tokens for each pass", tokens, costs, AMBER, max(tokens)),
        ]:
            axes.bar_label(axes.barh(range(len(names)), values, height=0.62, color=colour), labels, padding=4)
            axes.set(title=title, xlim=(0, max(most, 1) * 1.3), xticks=[])
            axes.spines["bottom"].set_visible(False)
        left.set_yticks(range(len(names)), [fill(name, 22) for name in names])
        left.invert_yaxis()

    rows = (f"{name}: {score}, {cost}" for name, score, cost in zip(names, scores, costs, strict=True))
    return picture(draw, 60 + 38 * len(names), "\n".join(["Plot of tasks passed, and tokens for each pass.", *rows]))
