"""The lessons' exercises. Each `lesson_NN.py` holds one lesson's solutions, hints and checks."""

import pkgutil
from importlib import import_module

from companion.exercises.exercise import EXERCISES, Exercise
from companion.exercises.grading import grade
from companion.exercises.notebook import check, hint, predict, solution, why
from companion.exercises.verdict import Status, Verdict

for _found in pkgutil.iter_modules(__path__):
    if _found.name.startswith("lesson_"):
        import_module(f"{__name__}.{_found.name}")  # Which adds its exercises to EXERCISES, in the course's order.

__all__ = ["EXERCISES", "Exercise", "Status", "Verdict", "check", "grade", "hint", "predict", "solution", "why"]
