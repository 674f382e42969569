"""What lessons ask before a run, and explain after an experiment. It is kept here so that no cell gives it away.

Each `lesson_NN.py` in this folder has `QUESTIONS`, for `predict("N.1")`, and `WHY`, for `why(N)`.
"""

import pkgutil
from importlib import import_module

from companion.views import Question

PREDICTIONS: dict[str, Question] = {}
EXPLANATIONS: dict[int, str] = {}

for _found in pkgutil.iter_modules(__path__):
    _lesson = import_module(f"{__name__}.{_found.name}")
    PREDICTIONS |= _lesson.QUESTIONS
    EXPLANATIONS[int(_found.name.removeprefix("lesson_"))] = _lesson.WHY
