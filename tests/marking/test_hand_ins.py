"""Whose each file is, in every layout, as a folder and as a ZIP. Nothing is run."""

import os

import pytest

from companion.errors import SetupError
from companion.marking import hand_ins
from companion.marking.hand_ins import Allowance, collect
from companion.marking.students import students_of
from tests.marking.work import lay_out, saved, zipped

BOOK = saved("1")
ZOE = ("Zoë Aldana", "4711")
LAYOUTS = {
    "Moodle with folders": (
        {
            "Zoë Aldana_4711_assignsubmission_file/03_loop.ipynb": BOOK,
            "Zoë Aldana_4711_assignsubmission_onlinetext/onlinetext.html": b"",
            "Zoë Aldana_4712_assignsubmission_file_/work.zip": zipped({"my work/a.ipynb": BOOK}),
            "Participant_9_assignsubmission_file/": b"",
        },
        {
            ZOE: ["03_loop.ipynb", "onlinetext.html"],
            ("Zoë Aldana", "4712"): ["work.zip/my work/a.ipynb"],
            ("Participant", "9"): [],
        },
    ),
    "Moodle without folders": (
        {"Zoë Aldana_4711_assignsubmission_file_03_loop.ipynb": BOOK, "Bo_Li_5_assignsubmission_file_a.py": b""},
        {ZOE: ["03_loop.ipynb"], ("Bo_Li", "5"): ["a.py"]},
    ),
    "Canvas": (
        {
            "aldanazoe_4711_90210_03_loop.ipynb": BOOK,
            "aldanazoe_LATE_4711_90377_03_loop-1.ipynb": BOOK,
            "libo_5_90211_work.zip": zipped({"a.ipynb": BOOK, "__MACOSX/._a.ipynb": b""}),
            "roycy_6_text.html": b"",
        },
        {
            ("aldanazoe", "4711"): ["03_loop.ipynb", "03_loop-1.ipynb"],
            ("libo", "5"): ["work.zip/a.ipynb"],
            ("roycy", "6"): ["text.html"],
        },
    ),
    "a folder each": (
        {
            "ann/week_3_1_final.ipynb": BOOK,
            "ann/.ipynb_checkpoints/a.ipynb": BOOK,
            "j.smith/week 3/a.ipynb": BOOK,
            "cy/.DS_Store": b"",
        },
        {("ann", ""): ["week_3_1_final.ipynb"], ("j.smith", ""): ["week 3/a.ipynb"], ("cy", ""): []},
    ),
    "loose files": (
        {"bob.ipynb": BOOK, "bob.ipynb (1)": BOOK, "Bob (2).ipynb": BOOK, "cy.zip": zipped({"a.ipynb": BOOK})},
        {("Bob", ""): ["Bob (2).ipynb", "bob.ipynb", "bob.ipynb (1)"], ("cy", ""): ["a.ipynb"]},
    ),
    "one student": ({"ann/a.ipynb": BOOK, "ann/b.ipynb": BOOK}, {("ann", ""): ["a.ipynb", "b.ipynb"]}),
}


def owners(tmp_path, *paths):
    students = students_of(collect(paths, tmp_path), [])
    return {(student.name, student.id): [name for name, _ in student.files] for student in students}


def export(tmp_path, files):
    return lay_out(tmp_path, {"export.zip": zipped(files)}) / "export.zip"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_a_layout_is_read_alike_as_a_folder_a_zip_and_a_zipped_folder(layout, tmp_path):
    files, expected = LAYOUTS[layout]
    assert owners(tmp_path, lay_out(tmp_path / "inbox", files)) == expected
    assert owners(tmp_path, export(tmp_path, files)) == expected
    wrapper = "export" if layout in ("loose files", "one student") else "CS 101"
    assert owners(tmp_path, export(tmp_path, {f"{wrapper}/{name}": data for name, data in files.items()})) == expected


def test_students_folders_can_be_named_one_by_one(tmp_path):
    lay_out(tmp_path, {"ann/03_loop.ipynb": BOOK, "bo/Copy of 03_loop.ipynb": BOOK})
    assert list(owners(tmp_path, tmp_path / "ann", tmp_path / "bo/Copy of 03_loop.ipynb")) == [("ann", ""), ("bo", "")]


def test_loose_files_that_begin_with_the_lessons_name_are_not_one_students(tmp_path):
    names = ["03_loop - Bo Li.ipynb", "03_loop-Copy1.ipynb", "03_loop-ann.ipynb", "ann_04_termination.ipynb"]
    found = owners(tmp_path, lay_out(tmp_path / "inbox", dict.fromkeys(names, BOOK)))
    assert found == {("Bo Li", ""): names[:1], ("inbox", ""): names[1:2], ("ann", ""): names[2:]}


@pytest.mark.parametrize("given", [["ann", "bo"], ["ann/03_loop-final.ipynb", "bo/03_loop-final.ipynb"]])
def test_a_word_after_the_lessons_name_does_not_join_students_who_are_named_one_by_one(tmp_path, given):
    lay_out(tmp_path, {"ann/03_loop-final.ipynb": BOOK, "bo/03_loop-final.ipynb": BOOK})
    assert list(owners(tmp_path, *(tmp_path / name for name in given))) == [("ann", ""), ("bo", "")]


@pytest.mark.parametrize(("names", "students"), [("ab", ["inbox"]), ("abcdef", list("abcdef"))])
def test_a_zipped_folder_of_many_loose_files_is_a_class(tmp_path, names, students):
    found = owners(tmp_path, export(tmp_path, {f"inbox/{name}.ipynb": BOOK for name in names}))
    assert [name for name, _ in found] == students


def test_a_name_from_a_mac_or_from_windows_is_read(tmp_path):
    archive = zipped({"ZoXXX/a.ipynb": BOOK, "bo\\a.ipynb": BOOK}).replace(b"ZoXXX", "Zoe\u0308".encode())
    lay_out(tmp_path, {"export.zip": archive})
    assert set(owners(tmp_path, tmp_path / "export.zip")) == {("Zoë", ""), ("bo", "")}


def test_a_notebook_is_known_by_its_content_too(tmp_path):
    files = {"ann/homework": BOOK, "ann/notes.json": b'{"a": 1}', "ann/a.ipynb - Colab.pdf": b"%PDF"}
    found = collect([export(tmp_path, files)], tmp_path)
    assert [file.parts[-1] for file in found if file.notebook] == ["homework"]


def test_no_name_in_a_zip_is_used_as_a_path(tmp_path):
    (unpacked := tmp_path / "a" / "b").mkdir(parents=True)
    archive = export(tmp_path, {"../../up.ipynb": BOOK, f"{tmp_path}/absolute.ipynb": BOOK})
    assert [file.notebook.parent for file in collect([archive], unpacked) if file.notebook] == [unpacked] * 2
    assert list(tmp_path.rglob("*.ipynb")) == []


def test_one_students_bad_zip_costs_nobody_else(tmp_path, monkeypatch):
    monkeypatch.setattr(hand_ins, "FOR_A_STUDENT", Allowance(files=20, megabytes=1))
    deep = BOOK
    for name in ["a.ipynb", "1.zip", "2.zip", "3.zip"]:
        deep = zipped({name: deep})
    files = {
        "big/a.zip": zipped({"in.zip": zipped({f"{n}.ipynb": b" " * 400_000 for n in range(3)})}),
        "damaged/a.zip": zipped({"a.ipynb": BOOK})[:50],
        "deep/a.zip": deep,
        "many/a.zip": zipped({f"{n}.txt": b"" for n in range(21)}),
        "zoe/a.zip": zipped({"a.ipynb": BOOK}),
    }
    found = [file for file in collect([export(tmp_path, files)], tmp_path) if not file.is_folder]
    problems = {file.parts[0]: file.problem for file in found}
    assert "1 MB" in problems["big"] and "20 files" in problems["many"]
    assert "not a readable ZIP" in problems["damaged"] and "only 4 deep" in problems["deep"]
    assert found[-1].notebook.read_bytes() == BOOK


def test_a_bad_export_stops_the_command(tmp_path, monkeypatch):
    with pytest.raises(SetupError, match="not a readable ZIP"):
        collect([lay_out(tmp_path, {"a.zip": b"<html>"}) / "a.zip"], tmp_path)
    monkeypatch.setattr(hand_ins, "FOR_A_CLASS", Allowance(files=1, megabytes=1, whole_class=True))
    with pytest.raises(SetupError, match="holds over 1 files"):
        collect([export(tmp_path, {"a.ipynb": BOOK, "b.ipynb": BOOK})], tmp_path)


@pytest.mark.skipif(os.name == "nt", reason="Links need a privilege.")
def test_a_link_to_another_students_work_is_not_followed(tmp_path):
    inbox = lay_out(tmp_path / "inbox", {"ann/": b"", "bo/a.ipynb": BOOK})
    (inbox / "ann/a.ipynb").symlink_to(inbox / "bo/a.ipynb")
    ann, bo = (file for file in collect([inbox], tmp_path) if not file.is_folder)
    assert (ann.notebook, "link" in ann.problem, bo.notebook) == (None, True, inbox / "bo/a.ipynb")
