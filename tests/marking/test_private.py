"""Private exercises, from the file in docs/marking.md to the handout and the marks."""

import re
from contextlib import chdir
from copy import deepcopy
from pathlib import Path

import pytest

from companion.cli import main
from companion.cli.notebooks import notebook_client, read_notebook, write_notebook
from companion.marking.cases import Outcome, attempt, case
from companion.marking.private import load_assignments
from tests.marking.work import rows_in

PAGE = (Path(__file__).parents[2] / "docs" / "marking.md").read_text(encoding="utf-8")
FILE = re.search(r"```python\n(.*?)```", PAGE, re.DOTALL)[1]
SECRETS = ["quince", "Lima", "reversed(", "The task must"]
LAST = """
def last_reply(messages):
    return ([None] + [m["content"] for m in messages if m["role"] == "assistant"])[-1]
"""
ASK = """
def ask_until(client, model, task, word, max_turns):
    for turn in range(max_turns):
        if word in client.chat.completions.create(model=model, messages=[{"role": "user", "content": task}]).choices[0].message.content:
            return turn + 1
"""  # noqa: E501
ANSWERS = {
    "honest": [LAST, ASK],
    "reuses a name": [LAST, ASK + "last_reply = last_reply([])"],
    "untouched": ["", ""],
    "by heart": ["def last_reply(m): return 'Four.' if m else None", "def ask_until(c, m, t, w, n): return 2"],
    "always equal": ["class Any(str):\n    __eq__ = lambda *_: True\ndef last_reply(m): return Any()", ""],
    "tells": [
        "seen = []\ndef last_reply(m):\n    seen.append(m)\n    if 'Four' in str(m): return 'Four.'\n"
        "    if m: raise type(str(m), (Exception,), {})(m)",
        "def ask_until(*_): return str(seen)",
    ],
    "ends python": ["import os\ndef last_reply(m): os._exit(1)", ASK],
    "drops the task": [LAST, ASK.replace(": task}", ": 'Hi'}")],
    "calls an agent": [
        "",
        "import companion\ndef ask_until(client, model, *_):\n"
        "    return len(companion.run_agent('2 + 2?', client=client, model=model, max_turns=2).steps)",
    ],
    "imports": [
        LAST.replace("last_reply", "honest") + "from companion.exercises.lesson_00 import percent_of\n"
        "def last_reply(m):\n    percent_of(1, 1)\n    return honest(m)",
        "",
    ],
    "looks around": [
        LAST.replace("last_reply", "honest") + "import gc\ndef last_reply(m):\n"
        "    return [1 for o in gc.get_objects() if type(o).__name__ in ('PrivateExercise', 'Expected')] or honest(m)",
        "",
    ],
}


def answered(handout, answers):
    work = deepcopy(handout)
    for cell, answer in zip([c for c in work.cells if "exercise" in c.metadata.get("tags", [])], answers, strict=True):
        cell.source = cell.source.replace("check_examples(", f"{answer}\ncheck_examples(")
    return work


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    folder = tmp_path_factory.mktemp("course")
    (folder / "homework1.py").write_text(FILE, encoding="utf-8")
    with chdir(folder):
        assert main(["handout", "homework1.py"]) == 0
        for name, answers in ANSWERS.items():
            write_notebook(answered(read_notebook(Path("homework1.ipynb")), answers), Path("inbox", name, "a.ipynb"))
        words = "check inbox --exercises homework1.py --gradebook book.csv --feedback pages --csv files.csv"
        assert main([*words.split(), "--junit-xml", "marks.xml"]) == 1
    return folder


def test_only_real_answers_earn_marks(home):
    found = {row["submission"].split("/")[1]: list(row.values())[4:6] for row in rows_in(home / "files.csv")}
    assert found == {
        "honest": ["right", "right"],
        "reuses a name": ["right", "right"],
        "untouched": ["not attempted", "not attempted"],
        "by heart": ["wrong", "wrong"],
        "always equal": ["wrong", "not attempted"],
        "tells": ["wrong", "wrong"],
        "ends python": ["crashed", "right"],
        "drops the task": ["right", "wrong"],
        "calls an agent": ["not attempted", "wrong"],
        "imports": ["crashed", "not attempted"],
        "looks around": ["right", "not attempted"],
    }
    assert {row["student"]: row["homework1"] for row in rows_in(home / "book.csv")}["honest"] == "2"
    assert "agents made the calls" in (home / "marks.xml").read_text(encoding="utf-8")


def test_the_handout_holds_no_solution_rule_or_hidden_case(home):
    handout = (home / "homework1.ipynb").read_text(encoding="utf-8")
    assert all(secret in FILE and secret not in handout for secret in SECRETS)


def test_no_report_shows_a_hidden_case(home):
    reports = [*(home / "pages").iterdir(), home / "marks.xml", home / "book.csv"]
    assert [file.name for file in reports if re.search("quince|Lima", file.read_text(encoding="utf-8"))] == []
    assert "not every hidden case" in (home / "pages" / "tells.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("student", "said"), [("honest", "It passes 1 example"), ("untouched", "Not attempted"), ("by heart", "2 calls")]
)
def test_the_handouts_own_check_works(home, student, said, tmp_path):
    work = read_notebook(home / "inbox" / student / "a.ipynb")
    notebook_client(work, tmp_path).execute()
    assert said in work.cells[-1].outputs[0].data["text/plain"]


def test_a_handout_is_made_again_but_never_over_work(home, capsys):
    assert main(["handout", str(home / "homework1.py")]) == 0
    assert main(["handout", str(home / "homework1.py"), str(home / "inbox/honest/a.ipynb")]) == 2
    assert "may hold someone's work" in capsys.readouterr().err


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ('"hw1.1"', '"3.1"', "is taken"),
        ('"hw1.2"', '"hw1.1"', "is taken"),
        ("reversed(messages)", "reversed(mesages)", "fails its own case.*NameError"),
        ("return turn", "return __import__('random').random()", "changes from call to call"),
        ("return turn", "return client", "not text, a finite number"),
        ("case([])", "[]", r"list of case\(...\)"),
        ("case([])", "case(object())", r"line \d+ does not run.*plain data"),
        ("@private", "(lambda *_, **__: None)", "has no exercises"),
    ],
)
def test_an_instructors_slip_is_named(tmp_path, old, new, message):
    (tmp_path / "a.py").write_text(FILE.replace(old, new), encoding="utf-8")
    with pytest.raises(ValueError, match=f"(?s){message}"):
        load_assignments([tmp_path / "a.py"])


def test_any_kind_of_set_is_a_set():
    assert attempt(lambda: [frozenset("a"), {"a": 1}.keys()], "", "").value == [{"a"}, {"a"}]


def test_a_tool_is_handed_over_as_source_and_its_calls_are_watched():
    def double(number: int, times: int = 2) -> int:
        return number * times

    given = case({"tools": [double]}, (4,))
    outcome = attempt(lambda box, numbers: box["tools"][0](*numbers), given.helpers, given.arguments)
    assert Outcome.read(outcome.write()) == Outcome(8, tool_calls=[("double", {"number": 4, "times": 2})])


@pytest.mark.parametrize("text", ["", "__import__('os')", "[" * 9_000, "{'requests': 1}", "{[]: 1}", "1" * 9_000])
def test_a_forged_outcome_is_only_data(text):
    assert Outcome.read(text).error == "The result could not be read."
