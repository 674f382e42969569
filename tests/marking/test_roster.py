"""The class list, as people and spreadsheets save it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from companion.errors import SetupError
from companion.marking.roster import Listed, read_roster, with_roster
from companion.marking.students import Student

CLEAN = "name,id\nZoë Aldana,0471\nBo Li,5\n"


def read(tmp_path, content):
    (tmp_path / "list.csv").write_bytes(content.encode() if isinstance(content, str) else content)
    return [(person.name, person.id) for person in read_roster(tmp_path / "list.csv")]


@pytest.mark.parametrize(
    "content",
    [
        *(CLEAN.encode(encoding) for encoding in ("utf-8", "utf-8-sig", "utf-16", "cp1252")),
        *(CLEAN.replace(",", separator) for separator in (";", "\t", ", ")),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", ",,\n", "\n,\n\n")),
        f"sep=,\nCS 101, autumn\n\n{CLEAN}{CLEAN}Total,2\n",
        "Student ID,Surname,First Name\n0471,Aldana,Zoe\u0308\n5.0, Li ,Bo",
        "Name;Surname;ID\nZoë;Aldana;0471\nBo;Li;5",
        'Identifier,"Full name",Grade\n"Participant 0471","Zoë Aldana",\n"Participant 5","Bo\xa0Li",',
        'Student,ID,SIS User ID\n    Points Possible,,\nZoë Aldana,0471,9\nBo Li,5,8\n"Student, Test",7,',
    ],
)
def test_each_form_gives_the_same_class(tmp_path, content):
    assert read(tmp_path, content) == [("Zoë Aldana", "0471"), ("Bo Li", "5")]


@pytest.mark.parametrize("typed", ["4 711", "4.711", "4711,00", "4.711E+03", "４７１１", "'4711"])
def test_an_id_that_was_taken_for_a_number_is_restored(tmp_path, typed):
    assert read(tmp_path, f"name;id\n-;-\nBo Li;{typed}") == [("Bo Li", "4711")]


@pytest.mark.parametrize("heading", ["", "Name\n"])
def test_one_column_of_names_needs_no_heading_and_no_quotes(tmp_path, heading):
    assert read(tmp_path, f'{heading}Aldana, Zoë\n\n"Li, Bo"') == [("Aldana, Zoë", ""), ("Li, Bo", "")]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("Zoë Aldana,4711", "no heading"),
        ("name,id\n", "lists nobody"),
        ("name,id\nAldana, Zoë,4711", "more cells than headings"),
        ("name,id\nBo Li,2.02611E+11", "rounded an id"),
        (b"PK\x03\x04\x14\0\0\0", "save the class list as CSV"),
    ],
)
def test_what_is_unclear_is_refused(tmp_path, content, message):
    with pytest.raises(SetupError, match=message):
        read(tmp_path, content)


@settings(max_examples=200, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(["name", "id", "surname", "Bo", "7", *',;\t\n\r" \0é'])).map("".join))
def test_any_text_gives_named_people_or_a_message(tmp_path_factory, text):
    try:
        assert all(name for name, _ in read(tmp_path_factory.getbasetemp(), text))
    except SetupError as error:
        assert "list.csv" in str(error)


def matched(students, roster):
    students = [Student(name, number, [(name, None)]) for name, number in students]
    rows = with_roster(students, [Listed(*person) for person in roster])
    return [(row.name, [name for name, _ in row.files], " ".join(row.notes)) for row in rows]


@pytest.mark.parametrize(
    "student",
    [("aldanazoe", "9"), ("aldanazo", "9"), ("Participant", "471"), ("ZOE_ALDANA", ""), ("471", ""), ("za12", "")],
)
def test_a_student_is_found_by_name_id_or_login(student):
    roster = [("Bo Li", "5"), ("Zoë Aldana", "0471", "za12@school.example")]
    assert matched([student], roster) == [("Bo Li", [], ""), ("Zoë Aldana", [student[0]], "")]


def test_a_letter_with_a_stroke_matches_the_plain_one():
    assert matched([("Lukasz Moller", "9")], [("Łukasz Møller", "5")]) == [("Łukasz Møller", ["Lukasz Moller"], "")]


def test_a_number_from_moodle_does_not_give_one_students_marks_to_another():
    rows = matched([("Ann Oh", "5"), ("Cy Roy", "6")], [("Bo Li", "5"), ("Ann Oh", "7"), ("Di Wu", "6")])
    assert rows == [
        ("Bo Li", [], ""),
        ("Ann Oh", ["Ann Oh"], ""),
        ("Di Wu", [], ""),
        ("Cy Roy", ["Cy Roy"], rows[3][2]),
    ]
    assert rows[3][2] == "Not on the roster. The roster has this id under another name."


def test_namesakes_are_told_apart_by_id_or_not_at_all():
    roster = [("Bo Li", "5"), ("Bo Li", "6")]
    assert [files for _, files, _ in matched([("libo", "6")], roster)] == [[], ["libo"]]
    assert matched([("libo", "99")], roster)[2] == ("libo", ["libo"], "The name is shared, so match it by hand.")
    assert len(matched([("Bo Li", "1"), ("Bo Li", "2")], roster[:1])) == 3
