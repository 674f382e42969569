"""The lessons' exercises. Each `lesson_NN.py` holds one lesson's solutions, hints and checks."""

from companion.exercises import lesson_00  # noqa: F401  (importing a lesson adds its exercises)
from companion.exercises.exercise import EXERCISES, Exercise
from companion.exercises.grading import grade
from companion.exercises.notebook import check, hint, predict, solution
from companion.exercises.verdict import Status, Verdict

__all__ = ["EXERCISES", "Exercise", "Status", "Verdict", "check", "grade", "hint", "predict", "solution"]
