"""Running an exercise's check, and turning whatever happens into a verdict."""

import inspect
import linecache
import traceback
from json import JSONDecodeError
from typing import Any

from companion.errors import RecordingError
from companion.exercises.attempt import Attempt
from companion.exercises.bytecode import has_body
from companion.exercises.exercise import EXERCISES, Exercise, find
from companion.exercises.values import clip, written
from companion.exercises.verdict import Mistake, Status, Verdict
from companion.text import count

LINES_PRINTED = 6
RESPONSE_ADVICE = (
    "A response is read with dots. Its text is response.choices[0].message.content, "
    "and why it ended is response.choices[0].finish_reason."
)
OWN_CLIENT = "Send every request through the `client` that your function is given, not the lesson's own."
CRASH_ADVICE: dict[type[BaseException] | str, str] = {
    UnboundLocalError: "A variable is read before it has a value. Give it one before the loop or the `if`.",
    NameError: "Python does not know that name. Check its spelling, import it, or run the cell that defines it.",
    KeyError: "That key is not in the dict. Check its spelling, or test for it first with `in`.",
    IndexError: "There is no item at that position. What should happen when the list is short or empty?",
    ZeroDivisionError: "Something was divided by zero. Deal with the empty case before you divide.",
    RecursionError: "The function calls itself without end. Use a loop with a limit.",
    JSONDecodeError: "That text is not valid JSON. Put json.loads inside `try`, and add `except ValueError:`.",
    MemoryError: "That asks for more memory than this computer has. Look for something that grows without end.",
    SystemExit: "Leave a function with `return`. exit() tries to end Python itself.",
    "'ChatCompletion": RESPONSE_ADVICE,
    "'Choice' object": RESPONSE_ADVICE,
    "function is not JSON serializable": "Send each tool's schema, and not the function itself: tool_schema(tool).",
    "Missing required arguments": "Every call needs both: create(model=model, messages=messages).",
    "NoneType": "A value is None where the code expects something else. Test for None before you use it.",
}


def grade(exercise_id: str, function: Any) -> Verdict:
    """Try `function` on the exercise's inputs. Nothing that it does is raised, except the stop button."""
    exercise = find(exercise_id)
    attempt = Attempt(exercise.name, function)
    if verdict := _before_running(exercise, attempt):
        return verdict
    attempt.forbid(exercise.solution, "the published solution", "Importing the answer teaches nothing. Write it here.")
    try:
        exercise.check(attempt)
    except KeyboardInterrupt:
        raise
    except BaseException as error:
        if isinstance(error, Mistake):
            status, summary, found = Status.WRONG, "Not right yet.", error.details
        else:
            status, summary, found = Status.CRASHED, "Your code crashed.", _crash(attempt, error)
        error.__traceback__ = error.__context__ = None  # They hold all the memory that a runaway took.
        return Verdict(status, summary, _evidence(attempt, found | _unfinished_helper(attempt)))
    scripted = " The model in this check was scripted." if "Model" in attempt.scene else ""
    return Verdict(Status.RIGHT, f"Right! {exercise.name} passed {count(attempt.tries, 'case')}.{scripted}")


def _before_running(exercise: Exercise, attempt: Attempt) -> Verdict | None:
    function, parameters = attempt.function, list(inspect.signature(exercise.solution).parameters)
    first_line = f"def {exercise.name}({', '.join(parameters)}):"
    if not callable(function):
        advice = f'Pass the function itself, with no brackets after it: check("{exercise.id}", {exercise.name})'
        mistake = Mistake("a function", written(function), advice)
    elif attempt.code and exercise.is_untouched(attempt.code):
        task = "Replace the ... with your code" if has_body(attempt.code, "...") else "Make your change"
        next_step = f'{task} and run the cell again. For help, run hint("{exercise.id}").'
        return Verdict(Status.NOT_ATTEMPTED, f"Not attempted yet. {next_step}")
    elif not _takes(function, parameters):
        advice = "Keep the def line as the starter had it, so that the check can call your function."
        mistake = Mistake(first_line, "a function that cannot be called like that", advice)
    else:
        return None
    return Verdict(Status.WRONG, "Not right yet.", mistake.details)


def _unfinished_helper(attempt: Attempt) -> dict[str, str]:
    """Advice that replaces any other, if the function leans on an exercise that has not been done."""
    for exercise in EXERCISES.values():
        for code in attempt.watchdog.called:
            if code.co_name == exercise.name and exercise.is_untouched(code):
                advice = f"This calls {exercise.name}, which is still its starter. Finish exercise {exercise.id} first."
                return {"Advice": advice}
    return {}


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
    known = [(RecordingError, OWN_CLIENT), *attempt.crash_advice.items(), *CRASH_ADVICE.items()]
    fitting = (
        advice
        for sign, advice in known
        if (sign in details["Error"] if isinstance(sign, str) else isinstance(error, sign))
    )
    advice = next(fitting, None)
    return details | {"Advice": advice or "Follow your code by hand on this input, and decide what should happen."}


def _evidence(attempt: Attempt, found: dict[str, str]) -> dict[str, str]:
    lines = attempt.printed.strip().splitlines()
    shown = lines[:LINES_PRINTED] + (["..."] if len(lines) > LINES_PRINTED else [])
    return attempt.scene | ({"Printed": clip("\n".join(shown))} if lines else {}) | found
