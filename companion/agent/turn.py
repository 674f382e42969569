"""The start of a turn: the messages to send, and the step that records them."""

from pydantic_core import from_json, to_json

from companion.agent.check import callers
from companion.agent.context import take_apart
from companion.agent.history import assistant, checked_messages
from companion.agent.options import Options
from companion.agent.reply import Reply
from companion.agent.run import Run, Step
from companion.errors import SetupError
from companion.mending import without_key
from companion.wire import Json


def messages_to_send(run: Run, options: Options) -> list[Json]:
    """The whole history, or what the caller's `context` makes of a copy of it."""
    if options.context is None:
        return run.messages
    with callers("context"):
        shaped = options.context(from_json(to_json(run.messages)))
    if not (messages := checked_messages(shaped, "The list from your context function")):
        raise SetupError("Your context returned no messages. Keep at least the task.")
    hidden: list[Json] = without_key(messages, options.key)
    return hidden


def new_step(run: Run, messages: list[Json], reply: Reply) -> Step:
    record = run.messages
    step = Step(run, len(run.steps) + 1, len(record), reply.text, reply.origin, reply.model, reply.usage, reply.cost)
    step.shape = None if messages == record else take_apart(messages, record, run.inserted)
    step.messages = [assistant(reply.text)]
    run.latest = step
    return step
