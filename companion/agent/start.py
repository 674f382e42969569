"""Putting a loop together: the run's first messages, its guards and its model."""

from collections.abc import Callable

from companion.agent.answer_type import ASKING, ask_for
from companion.agent.guards import Guards
from companion.agent.history import checked_messages, user
from companion.agent.loop import Loop
from companion.agent.model import Model
from companion.agent.progress import Progress
from companion.agent.protocols import Protocol, ToolProtocol
from companion.agent.reply import Reply
from companion.agent.run import Run
from companion.errors import SetupError
from companion.mending import without_key
from companion.wire import Json, text_of


def start_loop(task: str, protocol: Protocol, ask_model: Callable[[list[Json]], Reply] | None = None) -> Loop:
    """A loop that has taken no turn yet. A widget gives its own `ask_model`, and then needs no client."""
    if not (isinstance(task, str) and task.strip()):
        raise SetupError(f'task must be some text, such as "What is 15% of 87?", but it is {task!r:.80}.')
    run, guards = _new_run(task, protocol), Guards(protocol.options)
    progress = Progress(run, guards)
    ask_model = ask_model or Model(run, protocol, guards, progress).ask
    if guards.parent:
        guards.parent.call.runs.append(run)
    return Loop(run, ask_model, protocol, protocol.options, guards, progress)


def _new_run(task: str, protocol: Protocol) -> Run:
    options, history = protocol.options, protocol.options.history
    prompt, standing_orders = options.system_prompt, ""
    if isinstance(history, Run):
        earlier = history.messages[1:]
        if history.protocol == protocol.name:
            prompt = prompt or history.system_prompt
        else:
            standing_orders = history.system_prompt or ""
    else:
        earlier = checked_messages(history or [], "history")
        if earlier and earlier[0]["role"] in ("system", "developer"):
            standing_orders = text_of(earlier.pop(0).get("content"))
    if prompt is None:  # Earlier orders still hold, and the model must also be told how to reply here.
        orders = _callers_part(standing_orders)
        prompt = f"{orders}\n\n{protocol.default_prompt}" if orders else None
    system = protocol.system(prompt or protocol.default_prompt) + ask_for(options.answer_type)
    opening = without_key([{"role": "system", "content": system}, *earlier, user(task)], options.key)
    return Run(opening[-1]["content"], opening, protocol=protocol.name, system_prompt=without_key(prompt, options.key))


def _callers_part(system: str) -> str:
    """An earlier system message, without what an agent added: its own way to reply, its tools and its schema."""
    kinds = [*Protocol.__subclasses__(), *ToolProtocol.__subclasses__()]
    for start in filter(None, [*(kind.default_prompt.partition("\n")[0] for kind in kinds), "Your tools:\n", ASKING]):
        system = system.partition(start)[0]
    return system.strip()
