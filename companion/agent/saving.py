"""A run as a JSON file. docs/reference.md describes the format."""

import json
import os
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, NonNegativeInt
from pydantic_core import to_jsonable_python

from companion.agent.answer_type import NotThatType, answer_schema, parse_answer
from companion.agent.context import Part
from companion.agent.history import checked_messages
from companion.agent.run import Run, Step, ToolCall
from companion.agent.stops import Ending, Stop
from companion.errors import SetupError
from companion.files import write_whole
from companion.usage import Usage
from companion.wire import Json, as_object

FORMAT = 1


class _Part(BaseModel):
    model_config = ConfigDict(extra="forbid")


class _Quote(_Part):
    """Text that stands in a message already, so it is not written again."""

    message: NonNegativeInt
    start: NonNegativeInt = 0
    end: NonNegativeInt | None = None


_Text = str | _Quote


class _Call(_Part):
    name: str
    arguments: Json
    id: str = ""
    problem: str = ""
    result: _Text
    failed: bool
    runs: list["_Run"] = []


class _Step(_Part):
    sent: NonNegativeInt
    shape: list[tuple[NonNegativeInt, NonNegativeInt] | NonNegativeInt] | None = None
    text: _Text = ""
    origin: Literal["recorded", "scripted", "live"]
    model: str
    input_tokens: NonNegativeInt
    output_tokens: NonNegativeInt
    estimated: bool = False
    cost: float | None = None
    calls: list[_Call] = []
    answer: _Text | None = None
    value: Any = None
    feedback: _Text = ""
    note: str = ""
    ending: tuple[Stop, str] | None = None


class _Run(_Part):
    task: _Text
    protocol: str
    system_prompt: _Text | None = None
    stop: Stop | None
    reason: str
    messages: list[Json]
    inserted: list[Json] = []
    steps: list[_Step]


def save(run: Run, path: str | os.PathLike[str]) -> None:
    saved = {"format": FORMAT, "run": _saved(run).model_dump(mode="json", exclude_defaults=True)}
    try:
        write_whole(Path(path).expanduser(), json.dumps(saved, indent=1, ensure_ascii=False) + "\n")
    except OSError as error:
        raise SetupError(f"The run could not be saved as {path}: {error.strerror}. Choose another place.") from error


def load(path: str | os.PathLike[str], answer_type: Any) -> Run:
    try:
        saved = as_object(json.loads(Path(path).expanduser().read_bytes()))
        if isinstance(version := saved.get("format"), int) and version > FORMAT:
            raise SetupError(
                f"{path} is in format {version}, and this companion reads up to format {FORMAT}. "
                "Install a newer version of the course."
            )
        run = _loaded(_Run.model_validate(saved["run"] if version == FORMAT else None))
    except OSError as error:
        raise SetupError(f"{path} cannot be opened: {error.strerror}. Check its name and folder.") from None
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        if isinstance(error, SetupError) and version != FORMAT:
            raise
        raise SetupError(f"{path} is damaged, or was not written by run.save(). Try another copy of it.") from None
    if answer_type is not None and run.answer is not None:
        answer_schema(answer_type)
        try:
            run.steps[-1].value = parse_answer(run.answer, answer_type)
        except NotThatType:
            raise SetupError(f"The answer in {path} does not fit that answer_type. Load it without one.") from None
    return run


def _saved(run: Run) -> _Run:
    return _Run(
        task=_quoted(run.task, run.opening[-1:], len(run.opening) - 1),
        protocol=run.protocol,
        system_prompt=run.system_prompt and _quoted(run.system_prompt, run.opening[:1], 0),
        stop=run.stop,
        reason=run.reason,
        messages=run.messages,
        inserted=run.inserted,
        steps=[_saved_step(step) for step in run.steps],
    )


def _saved_step(step: Step) -> _Step:
    def quoted(text: str, first: int = 0) -> _Text:
        return _quoted(text, step.messages[first : first + 2], step.sent + first)

    calls = [
        _Call.model_validate(vars(call) | {"result": quoted(call.result, at), "runs": list(map(_saved, call.runs))})
        for at, call in enumerate(step.calls)
    ]
    plain = {name: getattr(step, name) for name in ("sent", "shape", "origin", "model", "cost", "note", "ending")}
    return _Step(
        **plain,
        input_tokens=step.usage.input_tokens,
        output_tokens=step.usage.output_tokens,
        estimated=step.usage.estimated,
        text=quoted(step.text),
        calls=calls,
        answer=step.answer and quoted(step.answer),
        value=to_jsonable_python(step.value, fallback=str),
        feedback=quoted(step.feedback),
    )


def _quoted(text: str, messages: list[Json], first: int) -> _Text:
    for at, message in enumerate(messages, start=first):
        content = message.get("content")
        if text and isinstance(content, str) and (start := content.find(text)) >= 0:
            return _Quote(message=at, start=start, end=None if start + len(text) == len(content) else start + len(text))
    return text


def _loaded(saved: _Run) -> Run:
    messages = checked_messages(saved.messages, "The file")

    def text(stored: _Text) -> str:
        if isinstance(stored, str):
            return stored
        if not isinstance(content := messages[stored.message]["content"], str):
            raise TypeError
        return content[stored.start : stored.end]

    starts = [step.sent for step in saved.steps] + [len(messages)]
    prompt = text(saved.system_prompt) if saved.system_prompt else None
    inserted = saved.inserted
    run = Run(text(saved.task), messages[: starts[0]], [], saved.stop, saved.reason, saved.protocol, prompt, inserted)
    for turn, (stored, end) in enumerate(zip(saved.steps, starts[1:], strict=True), start=1):
        usage = Usage(stored.input_tokens, stored.output_tokens, stored.estimated)
        step = Step(run, turn, stored.sent, text(stored.text), stored.origin, stored.model, usage, stored.cost)
        step.calls = [
            ToolCall(c.name, c.arguments, c.id, c.problem, text(c.result), c.failed, list(map(_loaded, c.runs)))
            for c in stored.calls
        ]
        step.answer, step.value = text(stored.answer) if stored.answer else None, stored.value
        step.feedback, step.note = text(stored.feedback), stored.note
        step.ending = Ending(*stored.ending) if stored.ending else None
        step.messages, step.shape = messages[stored.sent : end], stored.shape
        if not step.messages or not all(_is_stored(part, step.sent, inserted) for part in step.shape or ()):
            raise ValueError
        run.steps.append(step)
    if run.stop == Stop.ANSWERED and run.answer is None:
        raise ValueError
    return run


def _is_stored(part: Part, sent: int, inserted: list[Json]) -> bool:
    return part[1] <= sent if isinstance(part, tuple) else "role" in inserted[part]
