"""Diagrams and plots."""

import io

import matplotlib
import pytest
from PIL import Image, ImageChops

from companion import SetupError, Stop
from companion.views import diagram, plot_counts, plot_lines, plot_rates, plot_tokens
from companion.views.diagrams import diagram_names
from tests.views.helpers import marker_run


def ink(picture):
    """The image, and the box around all that is drawn on it."""
    image = Image.open(io.BytesIO(picture.png)).convert("RGB")
    return image, ImageChops.invert(image).getbbox()


@pytest.mark.parametrize("name", diagram_names())
def test_a_diagram_is_small_described_and_inside_its_margins(name):
    picture = diagram(name)
    image, (left, top, right, bottom) = ink(picture)
    assert len(picture.png) < 40_000 and len(repr(picture)) > 80
    assert min(left, top, image.width - right, image.height - bottom) >= 16


def test_the_stops_diagram_names_every_stop():
    assert all(stop in repr(diagram("stops")) for stop in Stop)


def test_tokens_come_from_a_run_or_a_list():
    assert repr(plot_tokens([10, 30, 50])).endswith("each turn: 10, 30, 50. Running total: 10, 40, 90.")
    run = marker_run(["a", "b"])
    first, second = (step.usage.input_tokens for step in run.steps)
    assert repr(plot_tokens(run)).endswith(f"(estimated): {first}, {second}. Running total: {first}, {first + second}.")


def test_counts_own_up_to_numbers_that_are_off_the_scale():
    described = repr(plot_counts({"model": [42, 42, 7, 500]}))
    assert "model: 4 numbers, 2 different, 1 out of range, most often 42 (2 times)." in described


def test_rates_and_lines_are_described_by_their_numbers():
    assert "hard, loop: 50% (25% to 75%)" in repr(plot_rates({"hard": {"loop": (0.5, 0.25, 0.75)}}))
    assert "halves: 0.5, 0.25" in repr(plot_lines({"halves": [0.5, 0.25]}, x_label="steps", y_label="chance"))


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize(
    "plot",
    [
        lambda: plot_tokens([]),
        lambda: plot_tokens([0]),
        lambda: plot_tokens(range(1000)),
        lambda: plot_counts({}),
        lambda: plot_counts({"none": [], "one": [3]}, low=3, high=3),
        lambda: plot_rates({}),
        lambda: plot_rates({"empty": {}, "edges": {"none": (0, -1e-17, 0.2), "all": (1, 0.8, 1)}}),
        lambda: plot_lines({}),
        lambda: plot_lines({r"$\oops{ and $6": [1], "東京 \ud83d": [], "long " * 60: [-1, 2]}, r"$\oops$"),
    ],
)
def test_short_empty_and_odd_input_still_draws(plot):
    assert ink(plot())[1] is not None


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: diagram("cycel"),
        lambda: plot_tokens(None),
        lambda: plot_tokens(["12"]),
        lambda: plot_counts([1, 2]),
        lambda: plot_counts({"a": [1]}, low=5, high=1),
        lambda: plot_rates({"a": {"percent": (50, 40, 60)}}),
        lambda: plot_rates({"a": {"no interval": 0.5}}),
        lambda: plot_lines({"a": [float("nan")]}),
    ],
)
def test_bad_input_gets_a_clear_error(mistake):
    with pytest.raises(SetupError):
        mistake()


def test_the_learners_own_matplotlib_settings_are_neither_used_nor_changed():
    usual = plot_tokens([1, 2]).png
    with matplotlib.rc_context({"figure.facecolor": "black", "font.size": 30}):
        assert plot_tokens([1, 2]).png == usual
        assert matplotlib.rcParams["font.size"] == 30
