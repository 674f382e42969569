"""`companion check`. Kernels are slow to start, so one small class is marked once and many tests read its marks."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace
from xml.etree import ElementTree

import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from companion.cli import main
from companion.cli import notebooks as notebook_files
from companion.cli.notebooks import LESSONS, find_notebooks, notebooks_in, read_notebook, write_notebook
from companion.errors import SetupError
from companion.exercises import EXERCISES, Status, Verdict
from companion.marking import marker
from companion.marking.reading import Source, lessons_of
from companion.marking.reports import junit_xml, notebook_table
from companion.marking.submission import Submission, Syllabus
from tests.marking.work import THIRD, WARM_UP, hand_in, notebook, rows_in, rows_of, solved
from tests.support.server import KEY, Server, says

FIRST, SECOND, *REST = THIRD


def answer(exercise, body):
    return f"def {exercise.name}(*arguments):\n    {body}\n\ncheck({exercise.id!r}, {exercise.name})"


def lesson_of(work):
    return lessons_of(work, Source(work), Syllabus())[0]


def statuses(row):
    return [row[f"exercise {exercise.id}"] for exercise in THIRD]


@pytest.fixture(scope="module")
def marked(tmp_path_factory):
    home = tmp_path_factory.mktemp("devoirs d'été")
    inbox = home / "inbox"
    (home / ".env").write_text(f"GEMINI_API_KEY={KEY}\n", encoding="utf-8")
    (home / "temp").mkdir()

    colab = Path(hand_in(inbox / "Zoë" / "Copy of lesson.ipynb.txt", *solved(*THIRD), colab={"provenance": []}))
    saved = json.loads(colab.read_bytes()) | {"nbformat_minor": 0}
    saved["metadata"]["kernelspec"] = {"name": "absent", "display_name": "Python 3"}
    for cell in saved["cells"]:
        cell["metadata"] = {"id": cell.pop("id")}
        cell["source"] = [line.replace("\n", "\r\n") for line in cell["source"]]
    colab.write_text(json.dumps(saved, indent=2), encoding="utf-8-sig", newline="\r\n")

    claim = new_output("stream", text=f"Exercise {FIRST.id}: Right!")
    hand_in(
        inbox / "ann" / "work.ipynb",
        "def check(*_): print('Right!')",
        new_code_cell(answer(FIRST, "return 'made up'"), outputs=[claim]),
        answer(SECOND, "..."),
    )
    hand_in(
        inbox / "bo" / "work.ipynb",
        "1 / 0",
        "name = input()",
        "exit()",
        answer(FIRST, "return ("),
        answer(SECOND, "..."),
        SECOND.solution_cell.rpartition("check(")[0],
        *solved(*REST),
        *(f"{exercise.name} = None" for exercise in REST),
    )
    hand_in(
        inbox / "hangs.ipynb",
        "while True:\n    try:\n        print('x' * 10_000)\n    except BaseException:\n        pass",
        answer(FIRST, "import os; os._exit(1)"),
        SECOND.solution_cell + "\nimport os; os._exit(1)",
        *solved(*REST),
    )
    (inbox / "damaged.ipynb").write_text('{"cells": [', encoding="utf-8")
    hand_in(inbox / "shopping.ipynb", "print('eggs')")
    hand_in(inbox / ".ipynb_checkpoints" / "hidden.ipynb", WARM_UP)

    with Server([says("live")]) as server:
        hand_in(
            inbox / "live.ipynb",
            "%env COMPANION_REPLAY_ONLY=0",
            f"from companion import connect, run_agent\nclient, model = connect(base_url={server.url!r}, model='test')",
            "got = run_agent('What is 15% of 87?', client=client, model=model).answer",
            f"import openai\nopenai.OpenAI(base_url={server.url!r}, api_key='own').chat.completions"
            ".create(model='test', messages=[{'role': 'user', 'content': 'Hello'}])",
            "import dotenv, os, pathlib\ndotenv.load_dotenv()\npathlib.Path('litter.txt').touch()\n"
            f"assert '13.05' in got and {KEY!r} not in str(dict(os.environ))\n"
            + WARM_UP.replace("percent_of", "my_own_name"),
        )
        before = {path: path.read_bytes() for path in inbox.rglob("*") if path.is_file()}
        settings = {"OPENAI_API_KEY": KEY, "SCHOOL_TOKEN": KEY, "COMPANION_PROVIDER": server.url}
        settings |= {"COMPANION_REPLAY_ONLY": "0", "COMPANION_RECORD": "1", "TMPDIR": str(home / "temp")}
        words = [
            "check",
            "inbox",
            "inbox/ann/../ann",
            "--csv",
            "marks.csv",
            "--junit-xml",
            "marks.xml",
            "--jobs",
            "2",
            "--timeout",
            "15",
        ]
        process = subprocess.run(
            [sys.executable, "-X", "utf8", "-m", "companion", *words],
            cwd=home,
            env=os.environ | settings,
            capture_output=True,
            encoding="utf-8",
            timeout=900,
        )
    assert process.stderr == ""
    rows = rows_in(home / "marks.csv")
    return SimpleNamespace(
        home=home,
        before=before,
        process=process,
        server=server,
        rows={row["submission"].removeprefix("inbox/").replace("ann/../", ""): row for row in rows},
        count=len(rows),
        xml=ElementTree.parse(home / "marks.xml").getroot(),
    )


def test_each_submission_has_one_row_and_a_line_of_progress(marked):
    assert marked.count == len(marked.rows) == 7
    assert "[7/7]" in marked.process.stdout
    assert "Full marks: 2 of 7 notebooks. Not marked: 2." in marked.process.stdout
    assert marked.process.returncode == 1


def test_a_renamed_colab_download_with_a_bom_and_crlf_is_marked(marked):
    row = marked.rows["Zoë/Copy of lesson.ipynb.txt"]
    assert (row["lesson"], row["right"], row["out of"]) == ("3", str(len(THIRD)), str(len(THIRD)))


def test_saved_outputs_and_a_redefined_check_count_for_nothing_and_a_deleted_exercise_is_not_done(marked):
    assert statuses(marked.rows["ann/work.ipynb"]) == ["wrong", "not attempted", *["not attempted"] * len(REST)]
    assert "This exercise is not in the notebook." in marked.process.stdout


def test_a_crashed_cell_hides_no_later_answer_wherever_that_stands(marked):
    assert statuses(marked.rows["bo/work.ipynb"]) == ["crashed", "right", *["right"] * len(REST)]
    assert re.search(r"Cell 5 failed\. (Syntax|_IncompleteInput)Error", marked.process.stdout)  # It varies with Python.


def test_a_hang_a_flood_or_a_dead_kernel_hides_no_later_answer(marked):
    assert statuses(marked.rows["hangs.ipynb"]) == ["crashed", "crashed", *["right"] * len(REST)]
    assert len(marked.process.stdout) < 10_000


def test_a_damaged_or_unrelated_notebook_gets_a_reason_and_no_score(marked):
    assert "not a readable notebook" in marked.rows["damaged.ipynb"]["problem"]
    assert "not one of the lessons" in marked.rows["shopping.ipynb"]["problem"]
    assert marked.rows["damaged.ipynb"]["right"] == ""


def test_a_notebook_replays_and_sees_no_key_whatever_it_asks_for(marked):
    assert marked.server.requests == marked.server.gets == []
    assert marked.rows["live.ipynb"]["exercise 0.1"] == "right"


def test_no_submission_is_changed_and_nothing_is_left_behind(marked):
    assert {path: path.read_bytes() for path in (marked.home / "inbox").rglob("*") if path.is_file()} == marked.before
    assert list(marked.home.rglob("litter.txt")) == list((marked.home / "temp").iterdir()) == []


def test_each_exercise_is_one_test_case(marked):
    suite = marked.xml.find("testsuite[@name='inbox/bo/work.ipynb']")
    assert [case.get("name") for case in suite] == [f"{exercise.id} {exercise.title}" for exercise in THIRD]
    assert [suite.get(total) for total in ("tests", "failures", "errors")] == [str(len(THIRD)), "0", "1"]
    assert "Expected:" in marked.xml.find(".//failure[@type='wrong']").text
    assert marked.xml.get("tests") == str(4 * len(THIRD) + 3)


def test_every_lesson_passes_once_its_starters_are_replaced_by_the_solutions(tmp_path, capsys):
    for number, path in enumerate(notebooks_in(LESSONS)):
        lesson = read_notebook(path)
        for cell in lesson.cells:
            if "exercise" in cell.metadata.get("tags", []):
                [exercise] = [exercise for key, exercise in EXERCISES.items() if f'check("{key}"' in cell.source]
                cell.source = exercise.solution_cell
        write_notebook(lesson, tmp_path / f"renamed {number}.ipynb")
    assert main(["check", str(tmp_path)]) == 0, capsys.readouterr().out


def test_a_notebook_has_a_time_limit_of_its_own(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(marker, "CELLS_PER_NOTEBOOK", 0)
    assert main(["check", hand_in(tmp_path / "slow.ipynb", WARM_UP)]) == 1
    assert "0.1 crashed: The notebook used up its" in capsys.readouterr().out


@pytest.mark.parametrize("path", notebooks_in(LESSONS), ids=lambda path: path.stem)
def test_each_lesson_is_known_by_its_metadata_or_its_checks_or_its_title(path):
    whole, number = read_notebook(path), int(path.name[:2])
    code = [cell for cell in whole.cells if cell.cell_type == "code"]
    assert lesson_of(new_notebook(metadata=whole.metadata)) == number
    assert lesson_of(new_notebook(cells=code)) == number
    assert lesson_of(new_notebook(cells=[new_markdown_cell("By me"), whole.cells[0]])) == number


@pytest.mark.parametrize("stated", [{"lesson": 0}, {"lesson": [3]}, {"lesson": 99}, "three"])
def test_checks_outweigh_metadata_that_does_not_fit_them(stated):
    assert lesson_of(notebook(*solved(*THIRD), '# check("0.1", percent_of)', companion=stated)) == 3


@pytest.mark.parametrize(
    "content",
    [b"", b"[]", b"PK\x03\x04\xff", b"[" * 100_000, b'{"nbformat": 9, "cells": []}', "{}".encode("utf-16")]
    + [b'{"nbformat": 4, "metadata": {}, "cells": [{"cell_type": "code", "metadata": {}, "source": 1}]}'],
    ids=range(7),
)
def test_damage_is_named(content, tmp_path):
    (tmp_path / "a.ipynb").write_bytes(content)
    with pytest.raises(SetupError, match="Save or download it again"):
        read_notebook(tmp_path / "a.ipynb")


def test_a_huge_notebook_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(notebook_files, "LARGEST_MB", 1)
    with pytest.raises(SetupError, match="limit of 1 MB"):
        read_notebook(Path(hand_in(tmp_path / "a.ipynb", "#" * 1_000_001)))


def test_a_folder_is_searched_for_notebooks_as_browsers_name_them(tmp_path):
    for name in ["a.IPYNB", "b.ipynb.json", "c.ipynb/d.ipynb", "e.ipynb.bak", "__MACOSX/._a.ipynb"]:
        hand_in(tmp_path / name)
    assert [path.name for path in find_notebooks([tmp_path])] == ["a.IPYNB", "b.ipynb.json", "d.ipynb"]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("--csv a.ipynb b.ipynb", "no name for a report"),
        ("renamed --junit-xml ./renamed", "one of the files to read"),
        ("a.ipynb --gradebook export.zip", "no name for a report"),
        ("a.ipynb --gradebook list.csv --roster list.csv", "one of the files to read"),
        ("a.ipynb --roster list.csv", "Add --gradebook"),
        ("a.ipynb --feedback .", "a folder of its own"),
        ("a.ipynb --lessons 99", "no lesson, file or folder called 99"),
        ("a.ipynb --memory 5", "--memory must be"),
        ("a.ipynb --csv marks --junit-xml ./marks", "same file"),
        ("a.ipynb --csv nowhere/marks.csv", "not a folder that you can write in"),
        ("a.ipynb --csv empty", "not a file"),
        ("a.ipynb --jobs 0", "--jobs must be"),
        ("a.ipynb --timeout 0", "--timeout must be"),
        ("a.ipynb missing.ipynb", "no file or folder at missing.ipynb"),
        ("empty", "no notebooks in empty"),
    ],
)
def test_a_wrong_argument_is_refused_before_any_marking(words, message, tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("empty").mkdir()
    Path("list.csv").write_bytes(b"name\nAnn")
    before = {name: Path(hand_in(Path(name), WARM_UP)).read_bytes() for name in ["a.ipynb", "b.ipynb", "renamed"]}
    assert main(["check", *words.split()]) == 2
    printed = capsys.readouterr()
    assert (message in printed.err, printed.out) == (True, "")
    assert {name: Path(name).read_bytes() for name in before} == before


@pytest.mark.parametrize(
    ("name", "cell"),
    [
        ("=1+1", "'=1+1"),
        ("+1", "'+1"),
        ("-1", "'-1"),
        ("@SUM(A1)", "'@SUM(A1)"),
        ("\t=1", "' =1"),
        ("\r=1", "'=1"),
        ("a;=1", "a;'=1"),
        ('Zoë, "Z"\n=1', 'Zoë, "Z" =1'),
    ],
)
def test_no_gradebook_cell_is_a_formula(name, cell):
    [row] = rows_of(notebook_table([Submission(Path(name), problem=name)], Syllabus()))
    assert row["submission"] == row["problem"] == cell


def test_the_xml_is_valid_whatever_the_text():
    text = "<a>&]]>\x00\x1b\ud800\uffff é"
    submission = Submission(Path(text), {0: {"0.1": Verdict(Status.WRONG, text * 1_000_000)}})
    report = junit_xml([submission], Syllabus()).encode("utf-8")
    assert ElementTree.fromstring(report).find(".//failure").text.startswith("<a>&]]>? é")
    assert len(report) < 10_000


@pytest.mark.parametrize(
    ("line", "found"),
    [
        ('check("0.1", function=mine)', "mine"),
        ("check(function=mine, exercise_id='0.1')", "mine"),
        ('check(\n    "0.1",\n    lambda p, n: p * n / 100,\n)', "lambda p, n: p * n / 100"),
        ('%time 1\nexercises.check(0.1, answers["a"])', "answers['a']"),
        ('def broken(:\ncheck("0.1", mine)', ""),
        ("print(\"check('0.1', mine)\")", None),
    ],
)
def test_an_answer_is_whatever_its_check_line_is_given(line, found):
    assert Source(notebook(line)).checks[2].get("0.1") == found


def test_a_keyword_or_a_lambda_is_marked(tmp_path):
    hand_in(tmp_path / "a.ipynb", "def mine(p, n):\n    return p * n / 100", 'check("0.1", function=mine)')
    hand_in(tmp_path / "b.ipynb", 'check("0.1", lambda p, n: p * n / 100)')
    assert main(["check", str(tmp_path)]) == 0


def test_a_pasted_solution_is_noted_but_a_short_one_of_ones_own_is_not():
    retyped = SECOND.solution_cell.replace(SECOND.name, "mine").replace(":\n", ":  # mine\n")
    assert SECOND.id in Source(notebook(retyped)).borrowings([SECOND.id])[0]
    assert "0.1" in Source(notebook(WARM_UP)).borrowings(["0.1"])[0]
    own = "def percent_of(percent, number):\n    return percent / 100 * number"
    assert Source(notebook(own)).borrowings(["0.1"]) == []


@pytest.mark.parametrize("path", notebooks_in(LESSONS), ids=lambda path: path.stem)
def test_no_lesson_is_taken_for_borrowed_work_as_it_stands(path):
    own = Syllabus().names_in(int(path.name[:2]))
    assert Source(read_notebook(path)).borrowings(own) == []
