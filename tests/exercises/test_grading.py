"""What holds for every exercise: the four verdicts, endless loops, and what the learner sees."""

import json
import subprocess
import sys
import threading

import psutil
import pytest
from nbformat.v4 import new_code_cell, new_notebook

from companion import SetupError, connect
from companion.cli.notebooks import notebook_client
from companion.exercises import EXERCISES, check, grade, hint, predict, solution, watchdog
from tests.exercises.cells import grade_cell


def percent_of(body: str) -> str:
    return "def percent_of(percent, number):\n" + "".join(f"    {line}\n" for line in body.splitlines())


@pytest.mark.parametrize("body", ["...", "pass", '"""Spec."""\n# Later.\n...'])
def test_an_empty_body_is_not_attempted(body):
    assert grade_cell("0.1", percent_of(body)).status == "not_attempted"


@pytest.mark.parametrize("body", ["print(percent * number / 100)", "...\nresult = percent * number / 100"])
def test_a_forgotten_return_is_wrong(body):
    verdict = grade_cell("0.1", percent_of(body))
    assert verdict.status == "wrong"
    assert "never returns a value" in verdict.message


def test_a_function_that_can_return_something_is_not_told_that_it_never_does():
    verdict = grade_cell("0.1", percent_of("return number if percent > 99 else None"))
    assert verdict.details["Got"] == "None"
    assert "never returns" not in verdict.message


def test_wrong_gives_the_input_what_was_expected_and_what_came_back():
    assert repr(check("0.1", lambda percent, number: percent * number)).splitlines() == [
        "Exercise 0.1: Not right yet.",
        "Input: percent_of(15, 87)",
        "Expected: 13.05",
        "Got: 1305",
        "Advice: That is 100 times too big. A percentage has to be divided by 100.",
        'For help, run hint("0.1").',
    ]


@pytest.mark.parametrize(
    ("use", "advice"),
    [
        (lambda response: response.strip(), "response.choices[0].message.content"),
        (lambda response: response.choices[0]["message"], "read with dots"),
        (lambda response: json.loads(response.choices[0].message.content), "except ValueError"),
        (lambda response: (None, 5), "returned after one call"),
    ],
)
def test_a_beginners_slip_with_a_response_is_named(use, advice):
    def agent(client, model, task, max_turns):
        return use(client.chat.completions.create(model=model, messages=[{"role": "user", "content": task}]))

    assert advice in grade("3.2", agent).details["Advice"]


def test_a_crash_names_the_error_and_the_learners_line():
    def slip(percent, number):
        return percent / (number - 87)

    verdict = grade("0.1", slip)
    assert verdict.status == "crashed"
    assert verdict.details["Error"].startswith("ZeroDivisionError")
    assert verdict.details["Line"] == "return percent / (number - 87)"


@pytest.mark.parametrize("body", ["raise SystemExit", "raise BaseException", "return percent_of(percent, number)"])
def test_no_error_escapes(body):
    assert grade_cell("0.1", percent_of(body)).status == "crashed"


def test_the_stop_button_still_works():
    with pytest.raises(KeyboardInterrupt):
        grade_cell("0.1", percent_of("raise KeyboardInterrupt"))


@pytest.mark.parametrize(("given", "advice"), [(13.05, "no brackets"), (None, "no brackets"), (abs, "def line")])
def test_something_that_cannot_be_called_is_wrong(given, advice):
    verdict = grade("0.1", given)
    assert verdict.status == "wrong"
    assert advice in verdict.message


@pytest.mark.parametrize("result", [None, True, 7, "text", [], [None], (1, 2), {}, object()], ids=lambda r: type(r))
def test_a_result_of_any_kind_is_wrong_and_never_breaks_a_check(result):
    verdicts = {exercise_id: grade(exercise_id, lambda *given: result).status for exercise_id in EXERCISES}
    assert verdicts == dict.fromkeys(EXERCISES, "wrong")


@pytest.mark.parametrize(
    "body",
    [
        "while True: pass",
        "while True:\n    print(percent)",
        "while True:\n    try:\n        for _ in range(3):\n            percent += 1\n    except:\n        continue",
        "def forever():\n    while True: pass\nwhile True:\n    try:\n        forever()\n    except:\n        pass",
        "while True:\n    try: percent += 1\n    except: pass",
        "while True:\n    try:\n        1 / 0\n    finally:\n        continue",
        "try:\n    1 / 0\nexcept Exception:\n    while True: pass",
        "try:\n    while True:\n        percent += 1\nexcept:\n    return 13.05",
    ],
)
def test_an_endless_loop_is_stopped(body):
    verdict = grade_cell("0.1", percent_of(body))
    assert verdict.status == "wrong"
    assert "endless loop" in verdict.message
    assert verdict.details["Input"] == "percent_of(15, 87)"
    assert sys.exception() is None


@pytest.mark.parametrize(
    ("start", "step", "limit"),
    [
        ("[]", "kept.append('x' * 100_000 + str(percent))", "MB of memory"),
        ("'x'", "kept += kept", "MB of memory"),
        ("[1]", "try:\n        kept = kept + kept\n    except:\n        pass", "MB of memory"),
        ("3", "kept *= kept", "digits"),
    ],
)
def test_a_runaway_is_stopped_and_its_memory_comes_back(start, step, limit):
    before = psutil.Process().memory_info().rss
    verdict = grade_cell("0.1", percent_of(f"kept = {start}\nwhile True:\n    {step}"))
    assert limit in verdict.details["Expected"]
    assert psutil.Process().memory_info().rss - before < 50e6


def test_an_endless_loop_in_a_thread_is_stopped():
    body = """\
from concurrent.futures import ThreadPoolExecutor
def forever():
    while True: pass
with ThreadPoolExecutor() as pool:
    return pool.submit(forever).result()"""
    assert "endless loop" in grade_cell("0.1", percent_of(body)).message


def test_code_that_is_stopped_still_closes_what_it_opened():
    lock = threading.Lock()

    def holds_a_lock(percent, number):
        with lock:
            while True:
                percent += 1

    assert grade("0.1", holds_a_lock).status == "wrong"
    assert not lock.locked()


def test_a_wrapped_solution_is_not_the_learners_own():
    body = "from companion.exercises.lesson_00 import percent_of as theirs\nreturn theirs(percent, number)"
    assert "published solution" in grade_cell("0.1", percent_of(body)).message


@pytest.mark.parametrize("step", ["time.sleep(0.3)", "try:\n        1 / 0\n    except:\n        time.sleep(0.3)"])
def test_an_endless_loop_that_sleeps_is_stopped(monkeypatch, step):
    monkeypatch.setattr(watchdog, "MOST_SECONDS", 0.05)
    verdict = grade_cell("0.1", percent_of(f"import time\nwhile True:\n    {step}"))
    assert "endless loop" in verdict.message


@pytest.mark.parametrize("handler", ["except KeyError", "except Exception", "except"])
def test_an_endless_loop_around_the_model_is_stopped(handler):
    cell = f"""
def agent_with_turns(client, model, task, max_turns):
    messages = [{{"role": "user", "content": task}}]
    while True:
        try:
            messages.append(client.chat.completions.create(model=model, messages=messages).choices[0].message)
            messages.append({{"role": "user", "content": "Go on."}})
        {handler}:
            continue
"""
    verdict = grade_cell("3.2", cell)
    assert verdict.status == "wrong"
    assert "25 calls and no end" in verdict.message
    assert "scripted" in verdict.details["Model"]


def test_a_tracer_that_was_running_is_put_back():
    def tracer(*_):
        return None

    before = sys.gettrace()
    sys.settrace(tracer)
    try:
        grade_cell("0.1", percent_of("while True: pass"))
        assert sys.gettrace() is tracer
    finally:
        sys.settrace(before)


def test_using_the_lessons_own_client_is_explained():
    def chat(_, model, questions):
        return connect()[0].chat.completions.create(model=model, messages=[{"role": "user", "content": questions[0]}])

    assert "the `client` that your function is given" in grade("2.3", chat).message


def test_printing_does_not_drown_the_verdict(capsys):
    verdict = grade_cell("0.1", percent_of("for line in range(5000):\n    print('line', line)\nreturn 1"))
    assert capsys.readouterr().out == ""
    assert verdict.details["Printed"].startswith("line 0\nline 1\n")
    assert len(verdict.message) < 400


def test_a_verdict_is_short_and_the_same_every_time():
    cards = [repr(check("0.1", lambda percent, number: [object() for _ in range(9999)])) for _ in range(2)]
    assert cards[0] == cards[1]
    assert "0x" not in cards[0] and len(cards[0]) < 1000


def test_a_learners_text_stays_text():
    html = check("0.1", lambda percent, number: "<img src=x>")._repr_html_()
    assert "&lt;img src=x&gt;" in html and "<img" not in html


def test_hints_come_one_at_a_time_and_lead_to_the_solution():
    first, second, third = EXERCISES["3.2"].hints
    assert first in repr(hint("3.2")) and second not in repr(hint("3.2"))
    assert second in repr(hint("3.2", 2)) and 'hint("3.2", 3)' in repr(hint("3.2", 2))
    assert third in repr(hint("3.2", 99)) and 'solution("3.2")' in repr(hint("3.2", 3))
    with pytest.raises(SetupError, match="from 1 to 3"):
        hint("3.2", 0)


def test_each_card_shows_once_wherever_it_stands_in_a_cell(tmp_path):
    cells = {
        "from companion.exercises import check, hint": [],
        'hint("0.1")\ncheck("0.1", lambda a, b: 1)': ["Hint", "Not"],
        'check("0.1", lambda a, b: 1)\nhint("0.1")': ["Not", "Hint"],
        'hint("0.1")\nlater = 1': ["Hint"],
        'display(hint("0.1"))': ["Hint"],
    }
    notebook = new_notebook(cells=list(map(new_code_cell, cells)))
    notebook_client(notebook, tmp_path).execute()
    shown = [[output.data["text/plain"].split()[2] for output in cell.outputs] for cell in notebook.cells]
    assert shown == list(cells.values())


def test_an_unknown_number_is_explained():
    assert "There is no exercise '3.9'" in repr(check("3.9", print))
    for ask in (hint, solution, predict):
        with pytest.raises(SetupError, match="There is no .* '3.9'"):
            ask("3.9")


def test_importing_the_exercises_loads_nothing_heavy():
    code = "import sys, companion.exercises; print({'ipywidgets', 'matplotlib', 'IPython'} & sys.modules.keys())"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
