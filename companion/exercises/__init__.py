"""The lessons' exercises. Each `lesson_NN.py` holds one lesson's solutions, hints and checks."""

from importlib import import_module

from companion.exercises.exercise import EXERCISES, Exercise
from companion.exercises.grading import grade
from companion.exercises.notebook import check, hint, predict, solution, why
from companion.exercises.verdict import Status, Verdict

for _module in [*(f"lesson_{number:02}" for number in range(13)), "capstone"]:
    import_module(f"{__name__}.{_module}")  # Which adds its exercises to EXERCISES, in the course's order.

__all__ = ["EXERCISES", "Exercise", "Status", "Verdict", "check", "grade", "hint", "predict", "solution", "why"]
