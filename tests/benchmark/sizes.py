"""What users call from Python, at its usual size and far beyond it."""

import io
import os
import sys
from collections.abc import Callable
from contextlib import redirect_stdout
from dataclasses import dataclass
from functools import cache
from itertools import count, cycle
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from unittest.mock import patch

from companion import RecordingError, Run, connect, extract_final_answer, is_stuck, run_agent, scripted, show, views
from companion.exercises import EXERCISES, Status, grade
from companion.models.connect import live_client
from companion.models.recordings import Recordings
from companion.models.replay import ReplayTransport, Source
from companion.models.request_key import ChatRequest
from companion.models.transport import make_client
from companion.views.diagrams import diagram_names
from tests.benchmark.processes import require, seconds_of
from tests.benchmark.report import Goal, Section, figure, table
from tests.exercises.cells import pasted
from tests.support.server import USAGE, Server, says
from tests.views.helpers import control, echo, live_html, marker_run

SCRATCH = TemporaryDirectory()
FOLDERS = (Path(SCRATCH.name, str(number)) for number in count())
TASK = "Count up."
SENTENCE = "Next I carry the total forward, and check it against the one before. "
MOST_TRIES, ENOUGH_SECONDS = 7, 0.5


@dataclass(frozen=True)
class Size:
    label: str
    turns: int = 1
    characters: int = 200
    recordings: int = 0

    @property
    def replies(self) -> list[str]:
        words = (SENTENCE * (self.characters // len(SENTENCE) + 1))[: self.characters]
        return [*(f"Step {turn}. {words}" for turn in range(1, self.turns)), f"{words}\nFINAL_ANSWER: {self.turns}"]


TURNS = Size("10 turns", turns=10), Size("1,000 turns", turns=1000)
REPLY = Size("1 kB reply", turns=2, characters=1000), Size("1 MB reply", turns=2, characters=1_000_000)
RECORDINGS = Size("300 recordings", recordings=300), Size("10,000 recordings", recordings=10_000)
# Replies just short enough for the stuck guard to compare letter by letter, which is its dearest case.
WORDY = Size("10 turns of 900 B", turns=10, characters=900), Size("100 turns of 9 kB", turns=100, characters=9000)
TYPED = Size("1 kB", characters=1000), Size("99 kB", characters=99_000)


def typical_milliseconds(work: Callable[[], object]) -> float:
    """The median of several tries, or of fewer if they are slow."""
    tries = []
    while len(tries) < MOST_TRIES and sum(tries) < ENOUGH_SECONDS:
        tries.append(seconds_of(work))
    return 1000 * median(tries)


def whole_run(size: Size, client, model: str, **options) -> Run:
    run = run_agent(TASK, client=client, model=model, max_turns=size.turns, show=False, **options)
    require(run.answer == str(size.turns), f"The run of {size.label} ended early: {run.reason}")
    return run


@cache
def finished(size: Size) -> Run:
    return marker_run(size.replies)


recorded: dict[Size, Path] = {}


def record(size: Size) -> None:
    """The path that a reply takes under `companion record`: from a server, through the SDK, into a file."""
    recorded[size] = folder = next(FOLDERS)
    with Server([says(reply) for reply in size.replies], rules=lambda body: ()) as server:
        client, model, provider = live_client(server.url, "scripted", max_calls=size.turns)
        source = Source(client, model, provider, "loopback")
        whole_run(size, make_client(ReplayTransport(Recordings(folder), source)), model)


def connect_to(folder: Path):
    with patch.dict(os.environ, COMPANION_RECORDINGS=str(folder)):
        return connect()


def replaying(size: Size, **options):
    client, model = connect_to(recorded[size])
    return lambda: whole_run(size, client, model, **options)


def question(number: int) -> list[dict]:
    return [{"role": "user", "content": f"Question {number}. {SENTENCE}"}]


@cache
def library(size: Size) -> Path:
    """Recordings that each start a conversation, so that every one is a candidate for the nearest."""
    recordings = Recordings(next(FOLDERS))
    reply = {"message": {"role": "assistant", "content": SENTENCE * 3}, "finish_reason": "stop", "usage": USAGE}
    for number in range(size.recordings):
        recordings.save(ChatRequest.of({"messages": question(number)}), reply, model="scripted", server="none", sent={})
    return recordings.folder


def connecting(size: Size):
    folder = library(size)
    return lambda: connect_to(folder)


def asking(size: Size, *, is_recorded: bool):
    client, model = connect_to(library(size))

    def ask() -> None:
        try:
            client.chat.completions.create(model=model, messages=question(7 if is_recorded else -1))
        except RecordingError as error:
            require(not is_recorded and "nearest recording" in str(error), str(error))
        else:
            require(is_recorded, "A request with no recording got a reply.")

    return ask


def loading(size: Size):
    finished(size).save(path := next(FOLDERS))
    return lambda: Run.load(path)


def going_on(size: Size):
    earlier, (client, model) = finished(size), scripted(["FINAL_ANSWER: 1"])
    return lambda: whole_run(Size("one more turn"), client, model, history=earlier)


def trimming(size: Size):
    client, model = scripted(size.replies)
    return lambda: whole_run(size, client, model, context=lambda messages: messages[:2] + messages[2:][-10:])


def on_run(view: Callable[[Run], object]):
    def prepare(size: Size):
        run = finished(size)
        return lambda: view(run)

    return prepare


def answering(panel, act: Callable[[], None]):
    """One use of a widget. The first is not timed, and shows that the screen does change."""
    before = live_html(panel)
    act()
    require(live_html(panel) != before, "A widget did not answer.")
    return act


def setting(panel, description: str, *values):
    widget, upcoming = control(panel, description), cycle(values)
    return answering(panel, lambda: setattr(widget, "value", next(upcoming)))


def stepping(size: Size):
    last = 4 * size.turns - 1  # The last turn has the most messages to show.
    return setting(views.play(finished(size)), "Position", last, last - 1)


def sliding(size: Size):
    panel = views.guard_lab(finished(size))
    control(panel, "Stuck threshold").value = 0.5  # The guard with the most to compute.
    cap = min(size.turns, control(panel, "Turn cap").max)
    return setting(panel, "Turn cap", cap - 1, cap)


def typing(size: Size):
    return setting(views.parser_playground(), "Reply", size.replies[0], f"{size.replies[0]}0")


def comparing(size: Size):
    return setting(views.compare(dict.fromkeys("abc", finished(size))), "Compare", 2, 0)


def playing_the_model(size: Size):
    panel = views.be_the_model(TASK, [echo])

    def send() -> None:
        control(panel, "Your reply").value = f'Action: echo("{"a" * size.characters}")'
        control(panel, "Send as the model").click()

    return answering(panel, send)


def predicting(size: Size):
    panel = views.ask(views.Question(size.replies[0], ["Yes.", "No."], 0, size.replies[0]))
    buttons = cycle([control(panel, "A"), control(panel, "B")])
    return answering(panel, lambda: next(buttons).click())


def parsing(size: Size):
    reply = size.replies[-1]
    return lambda: require(extract_final_answer(reply) == str(size.turns), "The answer was not found.")


def looking_for_a_rut(size: Size):
    *history, reply = size.replies
    return lambda: is_stuck(reply, history)


CALLS = [
    ("Record a run", lambda size: lambda: record(size), [TURNS, REPLY]),
    ("Replay a run", replaying, [TURNS, REPLY]),
    ("Replay a run as a stream", lambda size: replaying(size, stream=True), [REPLY]),
    ("`connect()`", connecting, [RECORDINGS]),
    ("Replay one reply", lambda size: asking(size, is_recorded=True), [RECORDINGS]),
    ("The missing-recording error", lambda size: asking(size, is_recorded=False), [RECORDINGS]),
    ("`run.save`", on_run(lambda run: run.save(next(FOLDERS))), [TURNS, REPLY]),
    ("`Run.load`", loading, [TURNS, REPLY]),
    ("A follow-up, with `history=`", going_on, [TURNS]),
    ("A whole run, with `context=`", trimming, [TURNS]),
    ("`extract_final_answer`", parsing, [REPLY]),
    ("`is_stuck`", looking_for_a_rut, [TURNS, WORDY, REPLY]),
    ("The trace, as HTML", on_run(Run._repr_html_), [TURNS, REPLY]),
    ("The trace, as text", on_run(repr), [TURNS, REPLY]),
    ("`show(run.messages)`", on_run(lambda run: show(run.messages)), [TURNS, REPLY]),
    ("`plot_tokens`", on_run(views.plot_tokens), [TURNS]),
    ("Open the loop player", on_run(views.play), [TURNS, REPLY]),
    ("Open the guard lab", on_run(views.guard_lab), [TURNS, REPLY]),
    ("Open a comparison", on_run(lambda run: views.compare({"a": run, "b": run})), [TURNS, REPLY]),
]
SAVED_RUNS = ("`run.save`", "`Run.load`")
WIDGETS = [
    ("Loop player: step", stepping, [TURNS, REPLY]),
    ("Guard lab: move a slider", sliding, [TURNS, WORDY, REPLY]),
    ("Comparison: choose a side", comparing, [TURNS, REPLY]),
    ("Parser playground: type", typing, [TYPED]),
    ("Be the model: send", playing_the_model, [(Size("200 characters"), Size("19 kB", characters=19_000))]),
    ("Prediction: choose", predicting, [(Size("200 characters"), Size("20 kB", characters=20_000))]),
]


def timed(entries: list) -> list[tuple[str, Size, float, Size, float]]:
    rows = []
    for name, prepare, pairs in entries:
        print(f"  {name}", file=sys.stderr)
        for usual, large in pairs:
            rows.append(
                (name, usual, typical_milliseconds(prepare(usual)), large, typical_milliseconds(prepare(large)))
            )
    return rows


def as_table(heading: str, rows: list[tuple[str, Size, float, Size, float]]) -> str:
    cells = [[name, usual.label, figure(ms), large.label, figure(more)] for name, usual, ms, large, more in rows]
    return table([heading, "Usual size", "ms", "Large size", "ms"], cells)


def checking(key: str) -> float:
    solution = pasted(key)

    def check() -> None:
        require(grade(key, solution).status == Status.RIGHT, f"The solution to {key} is not right.")

    return typical_milliseconds(check)


def spread_row(name: str, times: dict[str, float]) -> list[str]:
    slowest = max(times, key=times.get)
    return [f"{name}, of {len(times)}", figure(median(times.values())), slowest, figure(times[slowest])]


def measure() -> Section:
    views.plot_lines({"first": [1, 2]})  # Importing matplotlib is counted in the lessons' times.
    with SCRATCH, redirect_stdout(io.StringIO()):
        calls, widgets = timed(CALLS), timed(WIDGETS)
        checks = {key: checking(key) for key in EXERCISES}
        # One try each, since a diagram is kept once it is drawn.
        diagrams = {name: 1000 * seconds_of(lambda name=name: views.diagram(name)) for name in diagram_names()}
    usual, large = (max(widgets, key=lambda row, at=at: row[at]) for at in (2, 4))
    goals = [
        Goal(f"The slowest answer of a widget at the usual size ({usual[0]})", usual[2], 100, " ms"),
        Goal(f"The slowest answer of a widget at the large size ({large[0]})", large[4], 100, " ms"),
        *(
            Goal(f"{row[0]}, {row[3].label}", row[4], 500, " ms")
            for row in calls
            if row[0] in SAVED_RUNS and row[3].turns > 2
        ),
    ]
    spreads = [spread_row("Check an exercise's solution", checks), spread_row("Draw a diagram", diagrams)]
    tables = [
        as_table("Call", calls),
        as_table("Widget", widgets),
        table(["Call", "Median ms", "Slowest", "ms"], spreads),
    ]
    return Section(tables, goals, ["ipywidgets", "matplotlib"])
