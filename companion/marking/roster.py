"""The class list: reading it as a spreadsheet saves it, and matching it with those who handed in."""

import csv
import io
import re
import unicodedata
from collections import defaultdict
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from companion.errors import SetupError
from companion.marking.students import Student

LARGEST_MB = 20
_HEADINGS = {  # For each, the best first. Moodle's "Identifier" and Canvas's "ID" are the numbers in their exports.
    "name": ["fullname", "studentname", "student", "name", "students", "names", "learner", "participant"],
    "first": ["firstname", "givenname", "forename", "first"],
    "last": ["lastname", "surname", "familyname", "last"],
    "id": ["identifier", "id", "studentid", "userid", "idnumber", "studentnumber", "studentno", "number"],
    "login": ["username", "login", "sisloginid", "emailaddress", "email"],
}
_PLAIN_LETTERS = str.maketrans("łøđħı", "lodhi")  # Unicode does not count these as letters with accents.
_NOT_A_STUDENT = re.compile(r"points possible|student, test|(grand )?total:?( \d+)?|#.*", re.IGNORECASE)


@dataclass(frozen=True)
class Listed:
    name: str
    id: str = ""
    login: str = ""


def read_roster(path: Path) -> list[Listed]:
    if not path.is_file() or path.stat().st_size > LARGEST_MB * 1e6:
        raise SetupError(f"{path} is not a file of up to {LARGEST_MB} MB. Give the class list as a CSV file.")
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup or ""
    if "\0" in text:
        raise SetupError(f"{path} is not text. In your spreadsheet, save the class list as CSV UTF-8.")
    text = unicodedata.normalize("NFC", text).replace("\x1a", "")
    tables = [_rows(path, text, separator) for separator in ",;\t|"]
    columns, rows = max(map(_below_headings, tables), key=lambda table: len(table[0]))
    if not columns:
        rows = [[" ".join(line.split()).strip('"')] for line in text.splitlines()]
        if any(re.search(r"[;\t|]|,\S|,.*,|,.*\d", line.strip()) for line in text.splitlines()):
            raise SetupError(
                f"{path} has no heading for the names. Start it with a row such as `name,id` or "
                "`first name,last name,id`, or list one name a line."
            )
        columns = {"name": 0}
    listed = [person for row in rows if (person := _person(path, row, columns))]
    if not listed:
        raise SetupError(f"{path} lists nobody. Give a row for each student, under a heading such as `name,id`.")
    return list(dict.fromkeys(listed))


def _rows(path: Path, text: str, separator: str) -> list[list[str]]:
    try:
        rows = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
        return [[" ".join(cell.split()) for cell in row] for row in rows]
    except csv.Error as error:
        raise SetupError(f"{path} is not a table ({error}). Save the class list as CSV UTF-8.") from None


def _below_headings(rows: list[list[str]]) -> tuple[dict[str, int], list[list[str]]]:
    """The row that names the most columns is the heading, and what stands above it is a title."""
    columns, at = max(
        ((_columns(row), at) for at, row in enumerate(rows[:20])), key=lambda x: len(x[0]), default=({}, 0)
    )
    return columns, [row for row in rows[at + 1 :] if row != rows[at]]


def _columns(row: list[str]) -> dict[str, int]:
    cells = ["".join(_words(cell)) for cell in row]
    found = {
        meaning: next(cells.index(word) for word in words if word in cells)
        for meaning, words in _HEADINGS.items()
        if set(words) & set(cells)
    }
    return found | {"width": len(row)} if found.keys() & {"name", "last", "login"} else {}


def _person(path: Path, row: list[str], columns: dict[str, int]) -> Listed | None:
    if any(row[columns.get("width", 1) :]):
        if columns.keys() != {"name", "width"} or columns["width"] > 1:
            raise SetupError(f"In {path}, the row `{', '.join(row):.80}` has more cells than headings. Quote its name.")
        row = [", ".join(filter(None, row))]  # One column of names such as Aldana, Zoë.
    cell = defaultdict(str, {meaning: row[at] for meaning, at in columns.items() if at < len(row)})
    in_two = bool(cell["first"]) != bool(cell["last"]) or not cell["name"]  # "Name" beside "Surname" is a first name.
    name = " ".join(filter(None, [cell["first"], cell["name"], cell["last"]])) if in_two else cell["name"]
    if "first" in columns and "last" in columns and (cell["first"] or cell["last"]):
        name = f"{cell['first']} {cell['last']}".strip()
    number = _id_in(path, cell["id"])
    name = name or cell["login"] or number
    return Listed(name, number, cell["login"]) if _words(name) and not _NOT_A_STUDENT.fullmatch(name) else None


def _id_in(path: Path, cell: str) -> str:
    """Undo what a spreadsheet does to an id that it takes for a number."""
    text = re.sub(r"^(Participant |'|=\")|\"$", "", unicodedata.normalize("NFKC", cell))
    if re.fullmatch(r"\d{1,3}([ ,.']\d{3})+", text):
        return re.sub(r"\D", "", text)
    if short := re.fullmatch(r"(\d)[.,](\d+)E\+(\d\d?)", text, re.IGNORECASE):
        if len(short[2]) != int(short[3]):
            raise SetupError(f"In {path}, the spreadsheet has rounded an id to {text}. Format that column as text.")
        return short[1] + short[2]
    return re.sub(r"^(\d+)[.,]0+$", r"\1", text)


def with_roster(students: list[Student], roster: list[Listed]) -> list[Student]:
    """A row for each listed student, in the list's order, then anyone else. A doubtful match is never made."""
    rows = {person: Student(person.name, person.id) for person in roster}
    unmatched, matched = list(students), set[Listed]()
    for keys_of_listed, key_of_student in _WAYS_TO_MATCH:
        people, claims = defaultdict(set), defaultdict(list)
        for person in rows.keys() - matched:
            for key in keys_of_listed(person) - {""}:
                people[key].add(person)
        for student in unmatched:
            candidates = [person for person in people[key_of_student(student)] if _may_be(student, person)]
            if len(candidates) == 1:
                claims[candidates[0]].append(student)
        for person, claimants in claims.items():
            if len({student.id for student in claimants} - {""}) <= 1:
                matched.add(person)
                for student in claimants:
                    _merge(student, rows[person])
                    unmatched.remove(student)
    listed_names = {key for person in roster for key in _spellings(person.name)}
    for student in unmatched:
        doubtful = _letters(student.name) in listed_names
        student.notes.append("The name is shared, so match it by hand." if doubtful else "Not on the roster.")
        if student.id and any(person.id == student.id for person in roster):
            student.notes.append("The roster has this id under another name.")
    return [*rows.values(), *unmatched]


def _merge(student: Student, row: Student) -> None:
    row.id = row.id or student.id
    row.files += student.files
    row.notes += student.notes
    if student.id and student.name != "Participant" and _letters(student.name) not in _spellings(row.name):
        row.notes.append(f"Matched by id: it was handed in as {student.name}.")


def _may_be(student: Student, person: Listed) -> bool:
    """A number that is the same by chance must not give one student's marks to another."""
    if not student.id or student.name == "Participant" or person.name in (person.id, person.login):
        return True
    name = _letters(student.name)
    return name in _spellings(person.name) or any(len(word) > 2 and word in name for word in _words(person.name))


def _words(text: str) -> list[str]:
    """In lower case, with no accents or punctuation."""
    unaccented = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", unaccented.casefold().translate(_PLAIN_LETTERS))


def _letters(text: str) -> str:
    return "".join(_words(text))


def _spellings(name: str) -> set[str]:
    """Starting at any of its words, since either name may come first. Canvas may drop an accented letter."""
    forms = [_words(name), _words(name.encode("ascii", "ignore").decode())]
    return {"".join(words[at:] + words[:at]) for words in forms for at in range(len(words))}


def _number(text: str) -> str:
    return _letters(text).lstrip("0")


# Names come before ids, since the number in a Moodle export is not the one that a school gives its students.
_WAYS_TO_MATCH: list[tuple[Callable[[Listed], set[str]], Callable[[Student], str]]] = [
    (
        lambda person: {f"{spelling} {_number(person.id)}" for spelling in _spellings(person.name) if person.id},
        lambda student: f"{_letters(student.name)} {_number(student.id)}",
    ),
    (lambda person: {person.name}, lambda student: student.name),
    (lambda person: _spellings(person.name), lambda student: _letters(student.name)),
    (
        lambda person: {_number(person.id), _number(person.login), _number(person.login.partition("@")[0])},
        lambda student: _number(student.id or student.name),
    ),
]
