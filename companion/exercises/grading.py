"""Running an exercise's check, and turning whatever happens into a verdict."""

import inspect
import linecache
import re
import traceback
from json import JSONDecodeError
from typing import Any

from companion.errors import RecordingError
from companion.exercises.attempt import Attempt
from companion.exercises.bytecode import is_starter
from companion.exercises.exercise import Exercise, find
from companion.exercises.values import clip, written
from companion.exercises.verdict import Mistake, Status, Verdict
from companion.text import count

LINES_PRINTED = 6
RESPONSE_ADVICE = (
    "A response is read with dots. Its text is response.choices[0].message.content, "
    "and why it ended is response.choices[0].finish_reason."
)
CRASH_ADVICE: dict[type[BaseException], str] = {
    RecordingError: "Send every request through the `client` that your function is given, not the lesson's own.",
    UnboundLocalError: "A variable is read before it has a value. Give it one before the loop or the `if`.",
    NameError: "Python does not know that name. Check its spelling, import it, or run the cell that defines it.",
    KeyError: "That key is not in the dict. Check its spelling, or test for it first with `in`.",
    IndexError: "There is no item at that position. What should happen when the list is short or empty?",
    ZeroDivisionError: "Something was divided by zero. Deal with the empty case before you divide.",
    RecursionError: "The function calls itself without end. Use a loop with a limit.",
    JSONDecodeError: "That text is not valid JSON. Put json.loads inside `try`, and add `except ValueError:`.",
    SystemExit: "Leave a function with `return`. exit() tries to end Python itself.",
}


def grade(exercise_id: str, function: Any) -> Verdict:
    """Try `function` on the exercise's inputs. Nothing that it does is raised, except the stop button."""
    exercise = find(exercise_id)
    if verdict := _before_running(exercise, function):
        return verdict
    attempt = Attempt(exercise.name, function)
    try:
        exercise.check(attempt)
    except KeyboardInterrupt:
        raise
    except Mistake as mistake:
        return Verdict(Status.WRONG, "Not right yet.", _evidence(attempt, mistake.details))
    except BaseException as error:
        return Verdict(Status.CRASHED, "Your code crashed.", _evidence(attempt, _crash(attempt, error)))
    scripted = " The model in this check was scripted." if "Model" in attempt.scene else ""
    return Verdict(Status.RIGHT, f"Right! {exercise.name} passed {count(attempt.tries, 'case')}.{scripted}")


def _before_running(exercise: Exercise, function: Any) -> Verdict | None:
    parameters = list(inspect.signature(exercise.solution).parameters)
    first_line = f"def {exercise.name}({', '.join(parameters)}):"
    if not callable(function):
        advice = f'Pass the function itself, with no brackets after it: check("{exercise.id}", {exercise.name})'
        mistake = Mistake("a function", written(function), advice)
    elif is_starter(function):
        next_step = f'Replace the ... with your code and run the cell again. For help, run hint("{exercise.id}").'
        return Verdict(Status.NOT_ATTEMPTED, f"Not attempted yet. {next_step}")
    elif not _takes(function, parameters):
        advice = "Keep the def line as the starter had it, so that the check can call your function."
        mistake = Mistake(first_line, "a function that cannot be called like that", advice)
    else:
        return None
    return Verdict(Status.WRONG, "Not right yet.", mistake.details)


def _takes(function: Any, parameters: list[str]) -> bool:
    try:
        inspect.signature(function).bind(*parameters)
    except (TypeError, ValueError):
        return False
    return not inspect.iscoroutinefunction(function)


def _crash(attempt: Attempt, error: BaseException) -> dict[str, str]:
    details = {"Error": clip(traceback.format_exception_only(error)[-1].strip())}
    for frame, number in traceback.walk_tb(error.__traceback__):
        own = frame.f_globals is attempt.watchdog.namespace
        if own and (line := linecache.getline(frame.f_code.co_filename, number).strip()):
            details["Line"] = clip(line)
    known = [*attempt.crash_advice.items(), *CRASH_ADVICE.items()]
    advice = next((advice for kind, advice in known if isinstance(error, kind)), None)
    if advice is None and re.search(r"'(ChatCompletion\w*|Choice)' object", details["Error"]):
        advice = RESPONSE_ADVICE
    if advice is None and "function is not JSON serializable" in details["Error"]:
        advice = "Send each tool's schema, and not the function itself: tool_schema(tool)."
    if advice is None and "NoneType" in details["Error"]:
        advice = "A value is None where the code expects something else. Test for None before you use it."
    return details | {"Advice": advice or "Follow your code by hand on this input, and decide what should happen."}


def _evidence(attempt: Attempt, found: dict[str, str]) -> dict[str, str]:
    lines = attempt.printed.strip().splitlines()
    shown = lines[:LINES_PRINTED] + (["..."] if len(lines) > LINES_PRINTED else [])
    return attempt.scene | ({"Printed": clip("\n".join(shown))} if lines else {}) | found
