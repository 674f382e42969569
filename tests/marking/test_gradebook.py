"""From a Moodle export to the gradebook and the feedback, in one command."""

from contextlib import chdir

import pytest
from bs4 import BeautifulSoup

from companion.cli import main
from companion.errors import SetupError
from companion.exercises import EXERCISES
from companion.marking.feedback import page_files
from companion.marking.students import Student
from tests.marking.work import THIRD, WARM_UP, lay_out, rows_in, saved, solved, zipped

TRICK = "def percent_of(p, n):\n    return '<script>alert(1)</script>'\ncheck('0.1', percent_of)"
IMPORTED = "from companion.exercises.lesson_00 import percent_of\ncheck('0.1', percent_of)"
WORK = {
    "Zoë Aldana_1": {"both.zip": zipped({"both.ipynb": saved(WARM_UP, *solved(*THIRD))})},
    "Bob Li_2": {"bob.ipynb": saved(TRICK), "bob.ipynb (1)": saved(WARM_UP), "photo.jpg": b""},
    "Cy Roy_3": {"loop.py": WARM_UP.encode()},
    "Di Wu_4": {"a.ipynb": saved(EXERCISES["1.1"].solution_cell), "b.ipynb": b"{"},
    "=Eve_5": {"a.ipynb": saved(TRICK)},
    "Gil Oz_7": {"a.ipynb": saved(IMPORTED)},
}
ROSTER = "First name;Last name\nZoë;Aldana\nBob;Li\nCy;Roy\nDi;Wu\nFay;Ng\nGil;Oz\n"


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    files = {f"{who}_assignsubmission_file/{name}": data for who, work in WORK.items() for name, data in work.items()}
    folder = lay_out(
        tmp_path_factory.mktemp("class"), {"export.zip": zipped(files), "list.csv": ROSTER.encode("cp1252")}
    )
    words = "check export.zip --lessons 00 03 --gradebook book.csv --roster list.csv --feedback pages --csv files.csv"
    with chdir(folder):
        assert main(words.split()) == 1
    return folder


@pytest.fixture
def book(home):
    return {row["student"]: row for row in rows_in(home / "book.csv")}


def test_each_student_has_one_row_in_the_rosters_order(book):
    assert list(book["Fay Ng"]) == ["student", "id", "lesson 00", "lesson 03", "total", "notes"]
    assert [list(row.values())[:5] for row in book.values()] == [
        ["Zoë Aldana", "1", "1", str(len(THIRD)), str(len(THIRD) + 1)],
        ["Bob Li", "2", "1", "0", "1"],
        ["Cy Roy", "3", "0", "0", "0"],
        ["Di Wu", "4", "0", "0", "0"],
        ["Fay Ng", "", "0", "0", "0"],
        ["Gil Oz", "7", "0", "0", "0"],
        ["'=Eve", "5", "0", "0", "0"],
    ]


@pytest.mark.parametrize(
    ("student", "note"),
    [
        ("Zoë Aldana", "both.zip/both.ipynb: It holds lesson 03 and lesson 00 in one notebook."),
        ("Zoë Aldana", "same as the published solution"),
        ("Bob Li", "Of 2 files for lesson 00, the best counts: bob.ipynb (1)"),
        ("Bob Li", "Nothing for lesson 03."),
        ("Bob Li", "photo.jpg"),
        ("Cy Roy", "Nothing usable was handed in. 1 file not marked, since only notebooks are: loop.py."),
        ("Di Wu", "a.ipynb: It is lesson 01, which was not asked for."),
        ("Di Wu", "b.ipynb is not a readable notebook."),
        ("Fay Ng", "Nothing was handed in."),
        ("Gil Oz", "imports a published solution"),
        ("'=Eve", "Not on the roster."),
    ],
)
def test_the_notes_account_for_everything(book, student, note):
    assert note in book[student]["notes"]


def test_the_table_of_notebooks_names_each_by_its_place_in_the_zip(home):
    paths = [row["submission"] for row in rows_in(home / "files.csv")]
    assert len(paths) == 7 and "export.zip/Bob Li_2_assignsubmission_file/bob.ipynb (1)" in paths


def test_each_student_has_a_page_on_which_their_text_stays_text(home, book):
    assert len(list((home / "pages").iterdir())) == len(book)
    page = BeautifulSoup((home / "pages" / "Eve_5.html").read_bytes(), "html.parser")
    assert "<script>alert(1)</script>" in page.text and not page.select("script")
    assert f"You got 0 of {len(THIRD) + 1}" in page.text and "Advice" in page.text and "Bob" not in page.text


def test_no_page_replaces_another_or_a_file_of_ones_own(tmp_path):
    files = page_files([Student(name) for name in ["../a", "A", "a", "?"]], tmp_path)
    assert len({file.name.lower() for file in files}) == 4 and {file.parent for file in files} == {tmp_path}
    files[0].write_bytes(b"mine")
    with pytest.raises(SetupError, match="left alone"):
        page_files([Student("a")], tmp_path)
