"""A row for each student: the best marks for each lesson, and notes that account for every file."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from companion.marking.hand_ins import HandIn
from companion.marking.reports import as_csv
from companion.marking.students import Student
from companion.marking.submission import Lesson, Submission, Verdicts, in_full, right_in
from companion.text import count

MOST_NAMED = 5


@dataclass
class Row:
    student: Student
    best: dict[Lesson, tuple[str, Verdicts]] = field(default_factory=dict)
    """The file that counts for each lesson, and its verdicts."""
    notes: list[str] = field(default_factory=list)

    def score(self, lesson: Lesson) -> int:
        return right_in(self.best[lesson][1]) if lesson in self.best else 0

    def has_full_marks(self, lessons: list[Lesson]) -> bool:
        return all(lesson in self.best and self.score(lesson) == len(self.best[lesson][1]) for lesson in lessons)


def row_of(student: Student, marked: Mapping[HandIn, Submission], lessons: list[Lesson]) -> Row:
    row = Row(student, notes=list(student.notes))
    work = [(name, marked[file]) for name, file in student.files if file in marked]
    for lesson in lessons:
        tries = [(name, submission.marks[lesson]) for name, submission in work if lesson in submission.marks]
        if tries:
            row.best[lesson] = max(tries, key=lambda attempt: right_in(attempt[1]))
        if len(tries) > 1:
            scores = _some([f"{name} has {right_in(verdicts)}" for name, verdicts in tries])
            best = row.best[lesson][0]
            row.notes.append(f"Of {len(tries)} files for {in_full(lesson)}, the best counts: {best} ({scores}).")
    if not row.best:
        row.notes.insert(0, "Nothing usable was handed in." if student.files else "Nothing was handed in.")
    elif missing := [in_full(lesson) for lesson in lessons if lesson not in row.best]:
        row.notes.append(f"Nothing for {', '.join(missing)}.")
    for name, submission in work:
        row.notes += [f"{name}: {note}" for note in filter(None, [submission.problem, *submission.notes])]
    if others := [name for name, file in student.files if file not in marked]:
        row.notes.append(f"{count(len(others), 'file')} not marked, since only notebooks are: {_some(others)}.")
    return row


def _some(names: list[str]) -> str:
    more = len(names) - MOST_NAMED
    return ", ".join(names[:MOST_NAMED]) + (f" and {more:,} more" if more > 0 else "")


def gradebook(rows: list[Row], lessons: list[Lesson]) -> str:
    table: list[list[str | int]] = [["student", "id", *map(in_full, lessons), "total", "notes"]]
    for row in rows:
        scores = [row.score(lesson) for lesson in lessons]
        table.append([row.student.name, row.student.id, *scores, sum(scores), " ".join(row.notes)])
    return as_csv(table)
