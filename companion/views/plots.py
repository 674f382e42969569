"""The lessons' plots. Each one's text form holds its numbers, so nbval compares what the picture shows."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, cycle
from numbers import Real
from textwrap import fill
from typing import TYPE_CHECKING, Any

from companion.agent.run import Run
from companion.errors import SetupError
from companion.text import clean, count, printable
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED
from companion.views.picture import INK, Picture, picture

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from matplotlib.figure import Figure

_LOOKS = [(BLUE, "o", "-"), (AMBER, "s", "--"), (GREEN, "^", "-."), (RED, "D", ":"), (GREY, "v", "-"), (INK, "X", "--")]
"""A colour, a marker and a line for each series, so that colour is never the only difference."""
MOST_MARKED = 40
MOST_BINS = 100


def plot_tokens(run: Run | Iterable[int]) -> Picture:
    """Tokens sent in each turn, beside their running total. Takes a run, or each turn's input tokens."""
    steps = run.steps if isinstance(run, Run) else []
    sent = _numbers([step.usage.input_tokens for step in steps] if isinstance(run, Run) else run)
    totals, turns = list(accumulate(sent)), range(1, len(sent) + 1)
    estimated = " (estimated)" if any(step.usage.estimated for step in steps) else ""

    def draw(figure: "Figure") -> None:
        each, total = _axes(figure, 2)
        if len(sent) <= MOST_MARKED:
            each.bar(turns, sent, color=BLUE, width=0.7)
        else:
            each.fill_between(turns, sent, color=BLUE, step="mid")
        total.plot(turns, totals, color=AMBER, linewidth=2.5, marker="o" if len(sent) <= MOST_MARKED else "")
        for axes, title, values in ((each, "Tokens sent in each turn", sent), (total, "Running total", totals)):
            axes.set(title=title + estimated, xlabel="turn", ylim=(0, max([*values, 1]) * 1.15))
            axes.yaxis.set_major_formatter("{x:,.0f}")
            axes.locator_params(axis="y", integer=True)
            _count_from_one(axes, len(sent))
            if values:
                label, end = f"{values[-1]:,.0f}", (len(values), values[-1])
                axes.annotate(label, end, (0, 7), textcoords="offset points", ha="center", weight="bold")

    alt = f"Plot of tokens sent in each turn{estimated}: {_listed(sent)}. Running total: {_listed(totals)}."
    return picture(draw, 290, alt)


def plot_counts(samples: Mapping[str, Iterable[float]], low: int = 1, high: int = 100) -> Picture:
    """Histograms side by side, on one scale: how often each whole number from `low` to `high` came up."""
    if not (isinstance(low, int) and isinstance(high, int) and low <= high):
        raise SetupError("low and high must be whole numbers, with low no more than high.")
    series = _series(samples, most=4)
    inside = {label: [value for value in values if low <= value <= high] for label, values in series.items()}
    details = {label: _spread(inside[label], len(values)) for label, values in series.items()}

    def draw(figure: "Figure") -> None:
        panels = _axes(figure, max(len(series), 1))
        for axes, (label, values), (colour, _, _) in zip(panels, inside.items(), _LOOKS, strict=False):
            bins, span = min(high - low + 1, MOST_BINS), (low - 0.5, high + 0.5)
            axes.hist(values, bins, range=span, color=colour, edgecolor=colour, histtype="stepfilled")
            axes.set(title=fill(label, 64 // len(series)), xlabel=fill(details[label], 80 // len(series)))
        tallest = max(1, *(axes.get_ylim()[1] for axes in panels))
        for axes in panels:
            axes.set(ylim=(0, tallest), xlim=(low - 1, high + 1))
            axes.locator_params(integer=True, nbins=5)
        panels[0].set_ylabel("times it came up")

    described = (
        f"{label}: {details[label]}" + (f", most often {_commonest(values)}." if values else ".")
        for label, values in inside.items()
    )
    return picture(draw, 290, " ".join([f"Histograms from {low} to {high}.", *described]))


def plot_rates(groups: Mapping[str, Mapping[str, tuple[float, float, float]]]) -> Picture:
    """Rates with their intervals: {"group": {"label": (rate, low, high)}}, each from 0 to 1."""
    if not isinstance(groups, Mapping):
        raise SetupError('plot_rates() takes {"group": {"label": (rate, low, high)}}.')
    rates = {_label(group): _series(members, most=12) for group, members in groups.items()}
    every = [values for members in rates.values() for values in members.values()]
    if len(every) + len(rates) > 60 or not all(len(v) == 3 and all(-1e-9 <= x <= 1 + 1e-9 for x in v) for v in every):
        raise SetupError("plot_rates() takes up to 60 rows of (rate, low, high), each a number from 0 to 1.")
    looks = dict(zip(dict.fromkeys(label for members in rates.values() for label in members), cycle(_LOOKS)))

    def draw(figure: "Figure") -> None:
        (axes,) = _axes(figure, 1, grid="x")
        beside, at = axes.get_yaxis_transform(), 0.0
        for group, members in rates.items():
            axes.text(0, at, f" {group}", weight="bold", va="center", backgroundcolor="white", transform=beside)
            for label, (rate, low, high) in members.items():
                at += 1
                colour, marker, _ = looks[label]
                axes.plot([low, high], [at, at], color=colour, linewidth=2.5, marker="|", markersize=9, mew=2)
                axes.plot(rate, at, color=colour, marker=marker, markersize=9)
                axes.text(-0.01, at, label, ha="right", va="center", transform=beside)
                axes.text(1.01, at, _interval(rate, low, high), va="center", transform=beside)
            at += 1.3
        axes.set(xlim=(-0.02, 1.02), ylim=(max(at, 1) - 0.6, -0.6), yticks=[], xlabel="rate, with its interval")
        axes.spines["left"].set_visible(False)
        axes.xaxis.set_major_formatter("{x:.0%}")

    lines = [f"{group}, {label}: {_interval(*v)}" for group, members in rates.items() for label, v in members.items()]
    return picture(draw, 110 + 28 * (len(every) + len(rates)), "\n".join(["Plot of rates with intervals.", *lines]))


def plot_lines(lines: Mapping[str, Iterable[float]], x_label: str = "", y_label: str = "") -> Picture:
    """A line for each list of numbers, with x counting from 1."""
    series = _series(lines, most=len(_LOOKS))

    def draw(figure: "Figure") -> None:
        (axes,) = _axes(figure, 1)
        drawn = []
        for values, (colour, marker, dashes) in zip(series.values(), _LOOKS, strict=False):
            xs, every = range(1, len(values) + 1), len(values) // 25 + 1
            drawn += axes.plot(xs, values, color=colour, marker=marker, markevery=every, linestyle=dashes, lw=2)
        axes.set(xlabel=_label(x_label), ylabel=_label(y_label))
        axes.set_ylim(bottom=min([0, *(value for values in series.values() for value in values)]))
        _count_from_one(axes, max(map(len, series.values()), default=0))
        figure.legend(drawn, [fill(label, 24) for label in series], loc="outside right upper", handlelength=3)

    heading = f"Line plot of {y_label or 'y'} against {x_label or 'x'}, from 1."
    return picture(draw, 320, "\n".join([heading, *(f"{label}: {_listed(v)}" for label, v in series.items())]))


def _axes(figure: "Figure", how_many: int, grid: Any = "y") -> list["Axes"]:
    figure.set_layout_engine("constrained")
    panels = [figure.add_subplot(1, how_many, at + 1) for at in range(how_many)]
    for axes in panels:
        axes.grid(axis=grid)
    return panels


def _count_from_one(axes: "Axes", last: int) -> None:
    axes.set_xlim(0.4, max(last, 1) * 1.02 + 0.6)
    axes.locator_params(axis="x", integer=True, min_n_ticks=1)


def _numbers(values: Any) -> list[float]:
    numbers: list[Any] = list(values) if isinstance(values, Iterable) else [None]
    for number in numbers:
        if not isinstance(number, Real) or not abs(float(number)) < 1e100:  # Which also refuses NaN.
            raise SetupError(f"A plot takes a list of ordinary numbers, but it was given {values!r:.60}.")
    return [float(number) for number in numbers]


def _series(named: Any, most: int) -> dict[str, list[float]]:
    if not isinstance(named, Mapping) or len(named) > most:
        raise SetupError(f'This plot takes a dict of up to {most} labelled lists, such as {{"label": [1, 2, 3]}}.')
    return {_label(label): _numbers(values) for label, values in named.items()}


def _label(label: Any) -> str:
    return " ".join(printable(clean(str(label))).split())


def _listed(values: Sequence[float]) -> str:
    written = [f"{value:.0f}" if abs(value) >= 1000 else f"{value:.3g}" for value in values]
    return ", ".join(written if len(written) <= 20 else [*written[:10], "...", *written[-5:]]) or "none"


def _spread(inside: list[float], given: int) -> str:
    outside = f", {given - len(inside)} out of range" if given > len(inside) else ""
    return f"{count(given, 'number')}, {len(set(inside))} different{outside}"


def _commonest(values: list[float]) -> str:
    value, times = Counter(values).most_common(1)[0]
    return f"{value:g} ({count(times, 'time')})"


def _interval(rate: float, low: float, high: float) -> str:
    return f"{abs(rate):.0%} ({abs(low):.0%} to {abs(high):.0%})"
