"""What is being marked, and what the marking of one notebook found."""

from dataclasses import dataclass, field
from pathlib import Path

from companion.exercises import EXERCISES, Status, Verdict
from companion.marking.private import Assignment

Lesson = int | str
"""The number of one of the course's lessons, or the name of an instructor's assignment."""
Verdicts = dict[str, Verdict]


def in_full(lesson: Lesson) -> str:
    return lesson if isinstance(lesson, str) else f"lesson {lesson:02}"


def right_in(verdicts: Verdicts) -> int:
    return sum(verdict.status == Status.RIGHT for verdict in verdicts.values())


@dataclass
class Syllabus:
    """The course's exercises, with the instructor's own."""

    assignments: list[Assignment] = field(default_factory=list)
    wanted: list[Lesson] = field(default_factory=list)
    """The lessons to mark. None means any."""

    def __post_init__(self) -> None:
        self.private = {each.id: each for assignment in self.assignments for each in assignment.exercises}
        self.lessons: dict[str, Lesson] = {key: exercise.lesson for key, exercise in EXERCISES.items()}
        self.lessons |= {each.id: assignment.name for assignment in self.assignments for each in assignment.exercises}

    def names_in(self, lesson: Lesson) -> dict[str, str]:
        """Each exercise of a lesson, with the name of its function."""
        return {
            key: (self.private.get(key) or EXERCISES[key]).name for key, its in self.lessons.items() if its == lesson
        }

    def title_of(self, key: str) -> str:
        return (self.private.get(key) or EXERCISES[key]).title


@dataclass
class Submission:
    path: Path
    marks: dict[Lesson, Verdicts] = field(default_factory=dict)
    """The notebook's own lesson comes first, then any other whose exercises it holds."""
    problem: str = ""
    """Why it could not be marked at all."""
    notes: list[str] = field(default_factory=list)

    @property
    def verdicts(self) -> Verdicts:
        return next(iter(self.marks.values()), {})

    @property
    def passed(self) -> bool:
        return not self.problem and right_in(self.verdicts) == len(self.verdicts)
