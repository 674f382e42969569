import asyncio
import datetime
import functools
import sqlite3
import subprocess
import sys
import threading
import time
from typing import Annotated, Literal

import pytest
from pydantic import BaseModel, Field

from companion import RecordingError, SetupError, run_agent, run_react_agent, run_tool_agent, tool_call, tool_schema
from tests.support.clients import script
from tests.support.rules import history
from tests.support.server import call, calls, says


def add(a: int, b: int = 1) -> int:
    """Add two
    numbers.

    Args:
        a: The first,
            on two lines.
        b (int): The second.
    """
    return a + b


def results(tools, *asked, **options):
    run = run_tool_agent("Go.", tools, **script(list(asked), "Done."), **options)
    assert run.answer == "Done."
    return [made.result for made in run.calls]


def test_the_schema_comes_from_the_signature_and_docstring():
    a = {"type": "integer", "description": "The first, on two lines."}
    b = {"type": "integer", "description": "The second."}
    parameters = {"type": "object", "properties": {"a": a, "b": b}, "required": ["a"]}
    function = {"name": "add", "description": "Add two numbers.", "parameters": parameters}
    assert tool_schema(add) == {"type": "function", "function": function}


def test_a_react_prompt_lists_each_tool_with_its_arguments():
    prompt = run_react_agent("Go.", [add], **script("Answer: 1")).messages[0]["content"]
    assert all(part in prompt for part in ["add(a, b): Add two numbers.", "a is integer", "The second."])


def test_awkward_argument_names_survive():
    def post(title: str, /, json: int, _hidden: int, *rest, model_config: int, **more):
        return [title, json, _hidden, model_config]

    given = {"title": "x", "json": 1, "_hidden": 2, "model_config": 3}
    assert list(tool_schema(post)["function"]["parameters"]["properties"]) == list(given)
    assert results([post], tool_call("post", **given)) == ['["x", 1, 2, 3]']


class Seat(BaseModel):
    row: Annotated[int, Field(ge=1)]
    side: Literal["aisle", "window"]


def test_arguments_arrive_as_their_types():
    def pick(seat: Seat, day: datetime.date):
        return {"row": seat.row, "next": day + datetime.timedelta(1)}

    good, bad = ({"seat": {"row": row, "side": "aisle"}, "day": "2027-03-14"} for row in ("3", 0))
    first, second = results([pick], tool_call("pick", **good), tool_call("pick", **bad))
    assert first == '{"row": 3, "next": "2027-03-15"}'
    assert second.startswith("Error: seat has a wrong value.")


def test_methods_callable_objects_and_partials_are_tools():
    class Counter:
        def __call__(self, n: int):
            return n + 1

        def double(self, n: int):
            return n * 2

    tools = [Counter(), Counter().double, functools.partial(add, b=10)]
    asked = [tool_call("Counter", n=1), tool_call("double", n=2), tool_call("add", a=1), tool_call("add", a=1, b=2)]
    *worked, refused = results(tools, *asked)
    assert worked == ["2", "4", "11"]
    assert "b is not one of its arguments" in refused


def locks(lock: threading.Event):
    pass


@pytest.mark.parametrize("agent", [run_tool_agent, run_react_agent])
@pytest.mark.parametrize(
    ("tools", "message"),
    [
        ([add, add], "Two tools are called add"),
        ([add(1)], "must be a function"),
        ([tool_schema(add)], "must be a function"),
        (add, "list of functions"),
        ({"add": add}, "list of functions"),
        ([lambda: 1], "Use def"),
        ([locks], "plain types"),
    ],
)
def test_a_bad_tool_is_refused_before_any_call(agent, tools, message):
    asked = []
    with pytest.raises(SetupError, match=message):
        agent("Go.", tools, **script(asked.append))
    assert asked == []


@pytest.mark.parametrize(
    ("arguments", "fault"),
    [({}, "a is missing"), ({"a": "two"}, "a has a wrong value"), ({"a": 1.5}, "a has a wrong value")],
)
def test_bad_arguments_are_explained_without_the_librarys_words(arguments, fault):
    (result,) = results([add], tool_call("add", **arguments))
    assert result.startswith(f"Error: {fault}. add takes {{")
    assert "pydantic" not in result


@pytest.mark.parametrize("action", ["add(1, 2, 3)", "add(1, a=2)", "add({1})", "add[1]", "sub(1)", "add(1"])
def test_a_bad_react_action_comes_back_as_an_error(action):
    run = run_react_agent("Go.", [add], **script(f"Action: {action}", "Answer: none"))
    assert run.messages[3]["content"].startswith("Observation: Error: ")
    assert (run.answer, run.calls[0].failed) == ("none", True)


@pytest.mark.parametrize(
    ("value", "result"),
    [(None, "null"), ("", "(no output)"), (b"\xff", '"_w=="'), ("\ud800", "?"), ({"é": (1,)}, '{"é": [1]}')],
)
def test_any_result_becomes_text(value, result):
    def get():
        return value

    assert results([get], tool_call("get")) == [result]


def test_a_tool_cannot_end_python():
    def leave():
        sys.exit(3)

    assert results([leave], tool_call("leave")) == ["Error: SystemExit: 3"]


def test_a_missing_recording_inside_a_tool_is_raised():
    def delegate():
        return run_agent("Never recorded.").answer

    with pytest.raises(RecordingError):
        results([delegate], tool_call("delegate"))


def test_results_and_errors_are_capped():
    def flood(fail: bool):
        if fail:
            raise ValueError("x" * 5000)
        return "x" * 5000

    plain, error = results([flood], tool_call("flood", fail=False), tool_call("flood", fail=True), max_result_chars=20)
    assert plain == "x" * 20 + "\n[Cut: 20 of 5,000 characters.]"
    assert len(error) == len(plain)


def test_async_tools_work_inside_a_running_event_loop():
    async def double(n: int):
        await asyncio.sleep(0)
        return n * 2

    async def cell():
        return results([double], tool_call("double", n=2))

    assert asyncio.run(cell()) == ["4"]


def test_parallel_calls_run_side_by_side_and_come_back_in_the_order_asked():
    together, finished = threading.Barrier(8, timeout=20), [threading.Event() for _ in range(8)]

    def meet(n: int):
        together.wait()  # Breaks unless all eight are running at once.
        for later in finished[n + 1 :]:
            later.wait(20)
        finished[n].set()
        return n

    assert results([meet], *(tool_call("meet", n=n) for n in range(8)), parallel=True) == list("01234567")


def test_one_call_per_turn_runs_only_the_first(live):
    _, to = live([calls(call("add", {"a": 1}), call("add", {"a": 2}, "c2")), says("Done.")])
    run = run_tool_agent("Go.", [add], **to, one_call_per_turn=True)
    assert [(made.result[:14], made.failed) for made in run.calls] == [("2", False), ("Error: not run", True)]
    assert run.steps[1].request[-1] == {"role": "tool", "tool_call_id": "c2", "content": run.calls[1].result}


def test_calls_run_one_after_another_in_the_order_asked():
    items = []

    def append(n: int):
        read = list(items)
        time.sleep(0.03 * (3 - n))
        items[:] = [*read, n]

    results([append], *(tool_call("append", n=n) for n in range(3)))
    assert items == [0, 1, 2]


def test_the_trace_shows_what_was_sent():
    def spoil(items):
        items.clear()

    assert run_tool_agent("Go.", [spoil], **script(tool_call("spoil", items=[1]), "Done.")).calls[0].arguments == {
        "items": [1]
    }


def test_a_connection_from_another_thread_gets_its_remedy():
    connection = sqlite3.connect(":memory:")

    def query():
        return connection.execute("select 1").fetchall()

    with pytest.raises(SetupError, match="check_same_thread=False"):
        results([query], tool_call("query"))


@pytest.mark.parametrize(
    ("written", "got"),
    [
        *[
            (written, None)
            for written in (r'"C:\temp\new.txt"', r'"C:\data\tom"', r'"logs\today.txt"', r'"\frac{1}{2}"')
        ],
        (r'"C:\\temp\\new.txt"', r"C:\temp\new.txt"),
        (r'r"C:\temp\new.txt"', r"C:\temp\new.txt"),
        (r'"\d+"', r"\d+"),
        (r'"data\2024.csv"', None),
        (r'"my docs\new.txt"', None),
        (r'"src\tests"', None),
        (r'"a.txt\nb.txt"', "a.txt\nb.txt"),
    ],
)
def test_a_backslash_arrives_as_it_was_meant_or_not_at_all(written, got):
    def read(path: str):
        return path

    (made,) = run_react_agent("Go.", [read], **script(f"Action: read({written})", "Answer: 1")).calls
    assert made.result == got if got else made.result.startswith("Error: a backslash in path")


@pytest.mark.parametrize("written", [r'"(a)\1"', r'"C:\2024\Data"'])
def test_a_backslash_before_a_digit_is_not_read_as_a_character(written):
    def find(text: str):
        return text

    (made,) = run_react_agent("Go.", [find], **script(f"Action: find({written})", "Answer: 1")).calls
    assert made.result.startswith("Error: a backslash in text")


def test_one_reply_cannot_start_a_thousand_threads():
    got = results([add], *(tool_call("add", a=n) for n in range(1000)), parallel=True)
    assert [result.startswith("Error: not run") for result in got] == [False] * 64 + [True] * 936


@pytest.fixture
def hang():
    over = threading.Event()

    def hang():
        over.wait(60)

    yield hang
    over.set()


def test_in_parallel_a_hung_tool_does_not_cost_the_other_results(hang):
    hung, other = results([hang, add], tool_call("hang"), tool_call("add", a=1), tool_timeout=1, parallel=True)
    assert (hung, other) == ("Error: no result after 1 s. The call may still take effect.", "2")


def test_after_a_timeout_the_rest_are_not_run(hang, book):
    _, other = results([hang, book], tool_call("hang"), tool_call("book", seat=1), tool_timeout=0.1)
    assert (other, book.seats) == ("Error: not run, because an earlier call timed out.", [])


@pytest.mark.parametrize("parallel", [False, True])
def test_the_runs_timeout_also_bounds_a_tool(hang, parallel):
    asked = [tool_call("hang"), tool_call("add", a=1)]
    run = run_tool_agent("Go.", [hang, add], **script(asked), timeout=1.5, parallel=parallel)
    assert (run.stop, [made.failed for made in run.calls]) == ("timeout", [True, not parallel])
    assert list(history(run.messages)) == []


HUNG = """
import asyncio, time
from companion import run_tool_agent, scripted, tool_call
def hang(): time.sleep(600)
async def wait(): await asyncio.sleep(600)
client, model = scripted([[tool_call("hang"), tool_call("wait")], "Done."])
run = run_tool_agent("Go.", [hang, wait], client=client, model=model, tool_timeout=0.1, parallel=True, show=False)
print(run.answer)
"""


def test_a_hung_tool_does_not_block_pythons_exit():
    done = subprocess.run([sys.executable, "-c", HUNG], capture_output=True, encoding="utf-8", timeout=120)
    assert (done.stdout.strip(), done.stderr) == ("Done.", "")


@pytest.mark.parametrize(
    "asked",
    [
        [call("add", {"a": 1}), call("add", {"a": 2})],
        [call("add", {"a": 1}, None), call("add", {"a": 2}, "call_0"), call("add", {"a": 3}, 7)],
        *[[call("add", written)] for written in ("[1]", "null", '"{}"', '{"a": NaN}', '{"a": 1}{"a": 2}', None, 5)],
        *[[call(name)] for name in ("", None, "functions.add", "é" * 100)],
        [{"id": "c1"}],
    ],
    ids=str,
)
def test_the_history_stays_valid_whatever_the_calls(live, asked):
    _, to = live([calls(*asked), calls(*asked), says("Done.")])
    run = run_tool_agent("Go.", [add], **to)
    assert (run.answer, len(run.calls)) == ("Done.", 2 * len(asked))


def test_a_cut_off_call_is_not_run(live):
    _, to = live([calls(call("add", {"a": 1}), finish_reason="length")])
    run = run_tool_agent("Go.", [add], **to)
    assert (run.stop, run.calls, list(history(run.messages))) == ("cut_off", [], [])


@pytest.mark.parametrize("text", ['<tool_call>{"name": "add"', '{"name": "add", "arguments": {"a": 1}}', "<think>", ""])
def test_text_that_is_not_an_answer_is_sent_back(text):
    assert run_tool_agent("Go.", [add], **script(text, "Done.")).answer == "Done."


def test_polling_with_new_results_is_not_stuck():
    ticks = iter(range(9))

    def now():
        return next(ticks)

    assert run_tool_agent("Go.", [now], **script(*[tool_call("now")] * 5, "Done.")).answer == "Done."


@pytest.fixture
def book():
    def book(seat: int):
        book.seats.append(seat)

    book.seats = []
    return book


@pytest.mark.parametrize(("verdict", "seats"), [(True, [7]), (False, []), (None, []), ("no", [])])
def test_only_true_approves(book, verdict, seats):
    shown = []

    def approve(asked):
        shown.append(str(asked))
        return verdict

    asked = [tool_call("book", seat="7"), tool_call("add", a=1)]
    assert results([book, add], *asked, needs_approval=[book], approve=approve)[1] == "2"
    assert (book.seats, shown) == (seats, ["book(seat=7)"])


@pytest.mark.parametrize("approve", [lambda _: False, lambda _: 1 / 0])
def test_an_approver_with_no_list_guards_every_tool(book, approve):
    run_react_agent("Go.", [book], **script("Action: book(7)", "Answer: no"), approve=approve)
    assert book.seats == []


@pytest.mark.parametrize(("typed", "seats"), [(" Y", [7]), ("", []), ("nope", [])])
def test_with_no_approver_the_keyboard_is_asked(book, typed, seats, monkeypatch):
    monkeypatch.setattr("builtins.input", lambda prompt: typed)
    results([book], tool_call("book", seat=7), needs_approval=["book"])
    assert book.seats == seats


def test_giving_up_leaves_a_valid_history():
    asked = [tool_call("give_up", reason="No seats."), tool_call("add", a=1)]
    run = run_tool_agent("Go.", [add], **script(asked), can_give_up=True)
    assert (run.stop, run.answer, list(history(run.messages))) == ("gave_up", None, [])


def test_text_with_real_line_breaks_is_no_path():
    def write(text: str):
        return text

    assert results([write], tool_call("write", text="venv\nsecrets.json")) == ["venv\nsecrets.json"]


def test_a_faulty_approver_stops_the_run(book):
    run = run_tool_agent("Go.", [book], **script(tool_call("book", seat=7), "Done."), approve=lambda _: 1 / 0)
    assert (run.stop, book.seats) == ("error", [])
    assert "Your approve raised ZeroDivisionError" in run.reason
