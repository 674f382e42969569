"""The lessons' exercises. Each `lesson_NN.py` holds one lesson's solutions, hints and checks."""

from companion.exercises.discovery import modules_named
from companion.exercises.exercise import EXERCISES, Exercise
from companion.exercises.grading import grade
from companion.exercises.notebook import check, hint, predict, solution, why
from companion.exercises.verdict import Status, Verdict

modules_named("lesson_")  # Each adds its exercises to EXERCISES, in the course's order.

__all__ = ["EXERCISES", "Exercise", "Status", "Verdict", "check", "grade", "hint", "predict", "solution", "why"]
