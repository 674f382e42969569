"""The marks as a gradebook and as JUnit XML. File names and messages come from learners, and stay text in both."""

import csv
import io
import re
from xml.etree import ElementTree

from companion.cli.marking import Submission
from companion.exercises import EXERCISES, Status
from companion.text import clean, one_line, printable

LONGEST_MESSAGE = 2_000
# Where the list separator is a semicolon, a spreadsheet starts a new cell after each one.
_FORMULA_START = re.compile(r"""(^|;)(?=[\s"]*[=+\-@＝＋－＠])""")


def plain(text: str) -> str:
    """Without the characters that XML 1.0 forbids or that a terminal obeys."""
    return re.sub("[\ufffe\uffff]", "", printable(clean(text[:LONGEST_MESSAGE])))


def in_words(status: Status) -> str:
    return status.replace("_", " ")


def gradebook(submissions: list[Submission]) -> str:
    keys = [key for key in EXERCISES if any(key in submission.verdicts for submission in submissions)]
    table = io.StringIO()
    table.write("\ufeff")  # Without this mark, Excel garbles accents.
    writer = csv.writer(table, quoting=csv.QUOTE_NONNUMERIC)
    # A bare "3.1" would become a number or a date.
    writer.writerow(["submission", "lesson", "right", "out of", *(f"exercise {key}" for key in keys), "problem"])
    for submission in submissions:
        verdicts = submission.verdicts
        score = ["", "", ""] if submission.problem else [submission.lesson, submission.right, len(verdicts)]
        statuses = [in_words(verdicts[key].status) if key in verdicts else "" for key in keys]
        writer.writerow([_cell(submission.path.as_posix()), *score, *statuses, _cell(submission.problem)])
    return table.getvalue()


def _cell(text: str) -> str:
    return _FORMULA_START.sub(r"\1'", re.sub(r"[\t\n]", " ", plain(text)))


def junit_xml(submissions: list[Submission]) -> str:
    root = ElementTree.Element("testsuites", name="companion check")
    for submission in submissions:
        suite = ElementTree.SubElement(root, "testsuite", name=plain(submission.path.as_posix()))
        if submission.problem:
            _add_fault(_add_case(suite, "notebook"), "error", "not marked", submission.problem)
        for key, verdict in submission.verdicts.items():
            case = _add_case(suite, f"{key} {EXERCISES[key].title}")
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
