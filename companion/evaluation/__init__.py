"""Measuring an agent: a fixed set of tasks, checks in code, and success rates with intervals."""

from companion.evaluation.report import Report, Result, evaluate, interval
from companion.evaluation.tasks import TASKS, TEST_TASKS, Task

__all__ = ["TASKS", "TEST_TASKS", "Report", "Result", "Task", "evaluate", "interval"]
