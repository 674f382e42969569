"""Whose each file is: by the names that Moodle and Canvas give, or by the folder that holds it."""

import re
from collections import defaultdict
from dataclasses import dataclass, field

from companion.cli.notebooks import LESSONS, notebooks_in
from companion.marking.hand_ins import HandIn

_MOODLE = re.compile(r"(?P<name>.+?)_(?P<id>\d+)_assignsubmission_[a-z]+_?(?P<rest>.*)")
_CANVAS = re.compile(r"(?P<name>[^_]+)_(?P<late>(?i:LATE)_)?(?P<id>[1-9]\d*)_(?:[1-9]\d*_|(?=\w+\.html$))(?P<rest>.+)")
_ENDING = re.compile(r"( ?\(\d+\))?\.(ipynb.*|\w{1,5}( ?\(\d+\))?)$", re.IGNORECASE)
MOST_OWN_NAMES = 5
"""A lone folder whose notebooks have more names than this, apart from lessons' names, is a class and not a student."""


@dataclass
class Student:
    name: str
    id: str = ""
    files: list[tuple[str, HandIn]] = field(default_factory=list)
    """Each with the name that the student gave it."""
    notes: list[str] = field(default_factory=list)


def students_of(hand_ins: list[HandIn], lesson_names: list[str]) -> list[Student]:
    """`lesson_names` are the names of any handouts. A lesson's name is no part of a student's."""
    not_people = (*lesson_names, *(lesson.stem for lesson in notebooks_in(LESSONS)))
    by_argument = defaultdict(list)
    for hand_in in hand_ins:
        by_argument[hand_in.given].append(hand_in)
    one_by_one = len({given if group[0].is_folder else given.parent for given, group in by_argument.items()}) > 1
    students: dict[tuple[str, str], Student] = {}
    for group in by_argument.values():
        wrappers = _wrappers(group, not_people)
        for hand_in in group:
            if hand_in.is_folder and len(hand_in.parts) <= wrappers:
                continue
            owner, file_name = _owner(hand_in, wrappers, not_people, one_by_one)
            student = students.setdefault((owner.name.casefold(), owner.id), Student(owner.name, owner.id))
            student.notes += [note for note in owner.notes if note not in student.notes]
            if not hand_in.is_folder:
                student.files.append((file_name, hand_in))
    return list(students.values())


def _wrappers(group: list[HandIn], not_people: tuple[str, ...]) -> int:
    """How many folders stand around the whole class, as when a folder is zipped. A lone student's is not one."""
    depth = 0
    while True:
        below = [hand_in for hand_in in group if len(hand_in.parts) > depth]
        names = {hand_in.parts[depth] for hand_in in below}
        inside = [hand_in for hand_in in below if len(hand_in.parts) > depth + 1]
        if len(names) != 1 or not inside or _MOODLE.fullmatch(name := names.pop()) or _CANVAS.fullmatch(name):
            return depth
        folders = {found.parts[depth + 1] for found in inside if found.is_folder or len(found.parts) > depth + 2}
        from_canvas = all(_CANVAS.fullmatch(found.parts[depth + 1]) for found in inside)
        from_moodle = any(_MOODLE.fullmatch(part) for found in inside for part in found.parts)
        loose = {_without_lessons(_ENDING.sub("", found.parts[-1]), not_people) for found in inside if found.notebook}
        holds_a_class = len(folders) > 1 or len(loose) > MOST_OWN_NAMES
        if not (holds_a_class or from_canvas or from_moodle or name == group[0].given.stem):
            return depth
        depth += 1


def _owner(hand_in: HandIn, wrappers: int, not_people: tuple[str, ...], one_by_one: bool) -> tuple[Student, str]:
    """Where students' folders are given `one_by_one`, `ann/03_loop-final.ipynb` is ann's."""
    given = hand_in.given.resolve()
    parts = (given.parent.name, given.name, *hand_in.parts)
    top = min(2 + wrappers, len(parts) - 1)
    for at, part in enumerate(parts):
        if named := _MOODLE.fullmatch(part) or (at == top and _CANVAS.fullmatch(part)):
            late = ["Handed in late."] if named.groupdict().get("late") else []
            file_name = "/".join(filter(None, [named["rest"], *parts[at + 1 :]]))
            return Student(named["name"], named["id"], notes=late), file_name
    if top == len(parts) - 1 and not hand_in.is_folder:
        name = _without_lessons(stem := _ENDING.sub("", parts[top]), not_people)
        if name and (name == stem or not one_by_one):
            return Student(name), parts[top]
        top -= 1
    name = _ENDING.sub("", parts[top]) if ".zip" in parts[top].lower() else parts[top]
    return Student(name), "/".join(parts[top + 1 :]) or parts[top]


def _without_lessons(name: str, lessons: tuple[str, ...]) -> str:
    """`03_loop - Zoe` and `zoe_03_loop` are Zoe's, and `Copy of 03_loop` and `03_loop-Copy1` name nobody."""
    lesson = rf"(copy of )*({'|'.join(map(re.escape, lessons))})([ -]+copy ?\d*|[ -]\d)*"
    return re.sub(rf"(?<![^\W_]){lesson}(?![^\W_])", "", name, flags=re.IGNORECASE).strip(" _-")
