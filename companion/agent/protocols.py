"""The four ways to talk to a model. A protocol says how to ask, and how to read a reply."""

import json
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from typing import Any

from companion.agent import prompts
from companion.agent.model import Reply
from companion.agent.options import Options, ToolOptions
from companion.agent.parsing import (
    extract_final_answer,
    extract_give_up,
    extract_json,
    parse_action,
    split_react,
    without_thinking,
)
from companion.agent.run import GiveUp, ToolCall
from companion.agent.toolbox import Toolbox
from companion.text import count, one_line
from companion.wire import Json, as_object, parse_json


@dataclass
class Move:
    """What a reply amounts to: an answer, some tool calls, or neither (and then `feedback` goes back)."""

    text: str
    answer: str | None = None
    calls: list[ToolCall] = field(default_factory=list)
    feedback: str = ""
    note: str = ""
    tool_calls: list[Json] = field(default_factory=list)
    """The calls as they go into the history."""


class Protocol(ABC):
    system: str
    request: Json = {}
    """What each request holds besides the model and the messages."""
    tools = Toolbox([], ToolOptions())

    @abstractmethod
    def read(self, reply: Reply) -> Move: ...

    def report(self, move: Move) -> list[Json]:
        """The messages that record a move's calls and their results."""
        results = [{"role": "user", "content": f"Observation: {call.result}"} for call in move.calls]
        return [{"role": "assistant", "content": move.text}, *results]


class Marker(Protocol):
    """Free text, ended by FINAL_ANSWER:."""

    def __init__(self, options: Options) -> None:
        self.can_give_up, self.nudge = options.can_give_up, options.nudge or prompts.NUDGE
        self.system = options.system_prompt or prompts.SYSTEM_PROMPT
        if self.can_give_up:
            self.system += "\n" + prompts.GIVE_UP_MARKER

    def read(self, reply: Reply) -> Move:
        if self.can_give_up and (why := extract_give_up(reply.text)) is not None:
            raise GiveUp(why)
        return Move(reply.text, extract_final_answer(reply.text), feedback=self.nudge)


class Structured(Protocol):
    """A JSON object with a thought, an action and an answer."""

    request = {"response_format": {"type": "json_object"}}

    def __init__(self, options: Options) -> None:
        self.can_give_up, self.nudge = options.can_give_up, options.nudge or prompts.NUDGE
        self.system = options.system_prompt or prompts.STRUCTURED_PROMPT
        if self.can_give_up:
            self.system += "\n" + prompts.GIVE_UP_ACTION
        if "json" not in self.system.lower():  # Providers refuse JSON mode without the word.
            self.system += "\nReply in JSON."

    def read(self, reply: Reply) -> Move:
        data = extract_json(reply.text)
        if not isinstance(data, dict):
            return Move(reply.text, feedback=prompts.NOT_JSON)
        action, answer = str(data.get("action")).strip().lower(), _as_text(data.get("answer"))
        if action == "continue":
            return Move(reply.text, feedback=self.nudge)
        if action == "finish":
            return Move(reply.text, answer or None, feedback=prompts.NO_ANSWER)
        if action == "give_up" and self.can_give_up:
            raise GiveUp(answer or _as_text(data.get("thought")))
        return Move(reply.text, feedback=prompts.UNKNOWN_ACTION)


def _as_text(value: Any) -> str:
    if value in (None, [], {}):
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class React(Protocol):
    """Thought, Action and Observation, in plain text."""

    def __init__(self, tools: Toolbox, options: Options) -> None:
        self.tools, self.nudge = tools, options.nudge or prompts.REACT_NUDGE
        prompt = options.system_prompt or prompts.REACT_PROMPT
        prompt += "" if "{tools}" in prompt else "\n\nYour tools:\n{tools}"
        self.system = prompt.replace("{tools}", "\n".join(tool.as_text() for tool in tools.by_name.values()))

    def read(self, reply: Reply) -> Move:
        parts = split_react(reply.text)
        note = "The model wrote on past its action. That part was cut from the history." if parts.cut else ""
        if parts.action is None:
            return Move(parts.kept, parts.answer, feedback=self.nudge, note=note)
        if parsed := parse_action(parts.action):
            call = self.tools.call_from(*parsed)
        else:
            call = ToolCall(one_line(parts.action.partition("(")[0], 64), {}, problem=prompts.BAD_ACTION)
        return Move(parts.kept, calls=[call], note=note)


class NativeTools(Protocol):
    """The provider's own tool calls. A reply with no call is the answer."""

    def __init__(self, tools: Toolbox, options: ToolOptions) -> None:
        self.tools, self.nudge = tools, options.nudge or prompts.TOOL_NUDGE
        self.system = options.system_prompt or prompts.TOOL_PROMPT
        self.request = {"tools": [tool.schema for tool in tools.by_name.values()]} if tools.by_name else {}
        self.most_calls = 1 if options.one_call_per_turn else Toolbox.MOST_CALLS
        self.used_ids: set[str] = set()

    def read(self, reply: Reply) -> Move:
        move = Move(reply.text)
        for raw in reply.tool_calls[: self.most_calls]:
            self._add_call(move, raw)
        if dropped := len(reply.tool_calls) - len(move.calls):
            move.note = f"The model asked for {count(dropped, 'more call')}, which the loop dropped."
        if move.calls:
            return move
        text = without_thinking(reply.text).strip()
        if "<tool_call>" in text or {"name", "arguments"} <= as_object(extract_json(text)).keys():
            return Move(reply.text, feedback=prompts.CALL_AS_TEXT)
        return Move(reply.text, text or None, feedback=self.nudge)

    def _add_call(self, move: Move, raw: Json) -> None:
        """Mend the call as far as the history needs: one bad call there gets every later request refused."""
        function = as_object(raw.get("function"))
        written = function.get("arguments")
        written = (written.strip() if isinstance(written, str) else json.dumps(written)) or "null"
        written = "{}" if written == "null" else written
        arguments = parse_json(written)
        call = ToolCall(str(function.get("name") or ""), as_object(arguments), self._unused(raw.get("id")))
        if not isinstance(arguments, dict):
            call.problem = f"the arguments must be one JSON object, but they were: {one_line(written, 200)}"
            written = "{}"
        name = call.name if Toolbox.NAME.fullmatch(call.name) else "unknown_tool"
        entry: Json = {"id": call.id, "type": "function", "function": {"name": name, "arguments": written}}
        if raw.get("extra_content"):  # Gemini refuses a history that has lost its signature.
            entry["extra_content"] = raw["extra_content"]
        move.calls.append(call)
        move.tool_calls.append(entry)

    def _unused(self, given: Any) -> str:
        call_id = given if isinstance(given, str) and given.strip() else "call_0"
        number = len(self.used_ids)
        while call_id in self.used_ids:
            call_id, number = f"call_{number}", number + 1
        self.used_ids.add(call_id)
        return call_id

    def report(self, move: Move) -> list[Json]:
        results = [{"role": "tool", "tool_call_id": call.id, "content": call.result} for call in move.calls]
        return [{"role": "assistant", "content": move.text or None, "tool_calls": move.tool_calls}, *results]
