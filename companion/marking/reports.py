"""Each notebook's marks, as CSV and as JUnit XML. File names and messages come from learners, and stay text in both."""

import csv
import io
import re
from xml.etree import ElementTree

from companion.exercises import Status
from companion.marking.submission import Submission, Syllabus, right_in
from companion.text import clean, one_line, printable

LONGEST_MESSAGE = 2_000
LONGEST_CELL = 30_000  # Excel holds 32,767 characters.
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")


def plain(text: str, longest: int = LONGEST_MESSAGE) -> str:
    """Without the characters that XML 1.0 forbids or that a terminal obeys."""
    return re.sub("[\ufffe\uffff]", "", printable(clean(text[:longest])))


def in_words(status: Status) -> str:
    return status.replace("_", " ")


def notebook_table(submissions: list[Submission], syllabus: Syllabus) -> str:
    keys = [key for key in syllabus.lessons if any(key in submission.verdicts for submission in submissions)]
    # A bare "3.1" would become a number or a date.
    table: list[list[str | int]] = [
        ["submission", "lesson", "right", "out of", *(f"exercise {key}" for key in keys), "problem"]
    ]
    for submission in submissions:
        verdicts = submission.verdicts
        score = [next(iter(submission.marks)), right_in(verdicts), len(verdicts)] if verdicts else ["", "", ""]
        statuses = [in_words(verdicts[key].status) if key in verdicts else "" for key in keys]
        table.append([submission.path.as_posix(), *score, *statuses, submission.problem])
    return as_csv(table)


def as_csv(rows: list[list[str | int]]) -> str:
    table = io.StringIO()
    table.write("\ufeff")  # Without this mark, Excel garbles accents.
    csv.writer(table, quoting=csv.QUOTE_NONNUMERIC).writerows(map(_cell, row) for row in rows)
    return table.getvalue()


def _cell(value: str | int) -> str | int:
    if isinstance(value, int):
        return value
    return _FORMULA_START.sub(r"\1'", re.sub(r"[\t\n]", " ", plain(value, LONGEST_CELL)))


def junit_xml(submissions: list[Submission], syllabus: Syllabus) -> str:
    root = ElementTree.Element("testsuites", name="companion check")
    for submission in submissions:
        suite = ElementTree.SubElement(root, "testsuite", name=plain(submission.path.as_posix()))
        if submission.problem:
            _add_fault(_add_case(suite, "notebook"), "error", "not marked", submission.problem)
        for key, verdict in submission.verdicts.items():
            case = _add_case(suite, f"{key} {syllabus.title_of(key)}")
            if verdict.status != Status.RIGHT:
                tag = "error" if verdict.status == Status.CRASHED else "failure"
                _add_fault(case, tag, in_words(verdict.status), verdict.message)
    for group in [root, *root]:
        for total, tag in {"tests": "testcase", "failures": "failure", "errors": "error"}.items():
            group.set(total, str(len(group.findall(f".//{tag}"))))
    ElementTree.indent(root)
    return f'<?xml version="1.0" encoding="utf-8"?>\n{ElementTree.tostring(root, encoding="unicode")}\n'


def _add_case(suite: ElementTree.Element, name: str) -> ElementTree.Element:
    return ElementTree.SubElement(suite, "testcase", classname=suite.attrib["name"], name=name)


def _add_fault(case: ElementTree.Element, tag: str, kind: str, message: str) -> None:
    ElementTree.SubElement(case, tag, type=kind, message=one_line(plain(message), 200)).text = plain(message)
