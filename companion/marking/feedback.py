"""A page for each student, to send back to them. It holds nothing about anyone else."""

import re
from pathlib import Path

from companion.errors import SetupError
from companion.exercises import Status
from companion.marking.gradebook import Row
from companion.marking.reports import in_words, plain
from companion.marking.students import Student
from companion.marking.submission import Lesson, Syllabus, in_full
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED, band, frame, inline, row

MARK = '<meta name="generator" content="companion check">'
_COLOURS = {Status.RIGHT: GREEN, Status.WRONG: AMBER, Status.CRASHED: RED, Status.NOT_ATTEMPTED: GREY}


def page_files(students: list[Student], folder: Path) -> list[Path]:
    """A name of its own for each student, also on a disk that ignores case."""
    files, taken = [], set[str]()
    for student in students:
        stem = name = re.sub(r"[^\w-]+", "_", f"{student.name:.50} {student.id:.20}").strip("_") or "student"
        while name.casefold() in taken:
            name = f"{stem}-{len(taken)}" if name == stem else f"{name}_"
        taken.add(name.casefold())
        file = folder / f"{name}.html"
        if file.exists() and MARK.encode() not in file.read_bytes():
            raise SetupError(f"{file} was not made by this command, so it is left alone. Choose another folder.")
        files.append(file)
    return files


def page(marks: Row, lessons: list[Lesson], syllabus: Syllabus) -> str:
    name = inline(marks.student.name)
    out_of = sum(len(syllabus.names_in(lesson)) for lesson in lessons)
    parts = [f"<h1>{name}</h1><p>You got {sum(map(marks.score, lessons))} of {out_of} exercises right.</p>"]
    if marks.notes:
        parts.append(f"<ul>{''.join(f'<li>{inline(note)}</li>' for note in marks.notes)}</ul>")
    for lesson, (file_name, verdicts) in marks.best.items():
        title = in_full(lesson)
        parts.append(f"<h2>{inline(title[0].upper() + title[1:])}: {marks.score(lesson)} of {len(verdicts)}</h2>")
        parts.append(f"<p>From {inline(file_name)}.</p>")
        for key, verdict in verdicts.items():
            rows = [row(in_words(verdict.status).capitalize(), plain(verdict.summary), _COLOURS[verdict.status])]
            for label, detail in verdict.details.items():
                rows.append(row(label, plain(detail), BLUE if label == "Advice" else GREY, code=label != "Advice"))
            parts.append(f"<section>{frame(band(f'Exercise {key}', syllabus.title_of(key)), *rows)}</section>")
    return (
        f'<!DOCTYPE html>\n<html lang="en"><head><meta charset="utf-8">{MARK}'
        '<meta name="viewport" content="width=device-width, initial-scale=1"><title>Your marks</title><style>'
        "body{max-width:50em;margin:2em auto;padding:0 1em;font:16px/1.5 system-ui,sans-serif}section{margin:1em 0}"
        f"</style></head>\n<body>{''.join(parts)}</body></html>\n"
    )
