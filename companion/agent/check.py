"""Whether an answer stands: it must fit the caller's `answer_type`, and pass their success check."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from companion.agent.answer_type import NotThatType, parse_answer
from companion.agent.options import Options
from companion.agent.run import Step
from companion.agent.stops import END_THE_RUN, Ending, Stop, Stopped, ending_for
from companion.text import clean

FAILED = "That did not pass the check. Find what is wrong and try again."


def check_answer(step: Step, options: Options) -> None:
    """Turn an answer that does not stand into feedback for the model."""
    if step.answer is None:
        return
    try:
        with callers("answer_type"):
            step.feedback = _misfit(step, step.answer, options.answer_type)
        if options.check and not step.feedback:
            with callers("check"):
                step.feedback = _complaint(options.check, step.answer)
    except BaseException as error:
        step.ending = end_of_step(error, options)
    if step.feedback or step.ending:
        step.answer, step.value, step.feedback = None, None, clean(step.feedback, options.key)


def end_of_step(error: BaseException, options: Options) -> Ending:
    """What stopped a turn half way. The step is still kept, since its reply was paid for and its tools may have run."""
    if (ending := ending_for(error)) is None:
        raise error
    return Ending(ending.stop, clean(ending.reason, options.key))


@contextmanager
def callers(option: str) -> Iterator[None]:
    """Around the caller's own code, so that a fault in it ends the run and loses no step."""
    try:
        yield
    except END_THE_RUN:
        raise
    except Exception as error:
        raise Stopped(Stop.ERROR, f"Your {option} raised {type(error).__name__}: {error}") from error


def _misfit(step: Step, answer: str, answer_type: Any) -> str:
    try:
        step.value = None if answer_type is None else parse_answer(answer, answer_type)
    except NotThatType as fault:
        return str(fault)
    return ""


def _complaint(check: Callable[[str], Any], answer: str) -> str:
    verdict = check(answer)
    if verdict is None or isinstance(verdict, str):
        return (verdict or "").strip()
    if verdict in (True, False):
        return "" if verdict else FAILED
    # Python counts (False, "why") and a list of faults as true, so guessing would pass a wrong answer.
    wanted = "True or None to accept the answer, and False or a complaint in words to reject it"
    raise Stopped(Stop.ERROR, f"Your check returned a {type(verdict).__name__}. It must return {wanted}.")
