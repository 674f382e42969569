"""The ways to talk to a model. A protocol says how to ask, and how to read a reply."""

import json
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from typing import Any

from companion.agent import prompts
from companion.agent.calls_as_text import has_call_as_text
from companion.agent.drafts import without_thinking
from companion.agent.guards import Guards
from companion.agent.history import assistant, user
from companion.agent.options import Options, ToolOptions
from companion.agent.parsing import extract_final_answer, extract_give_up, extract_json
from companion.agent.progress import Progress
from companion.agent.react_text import parse_action, split_react
from companion.agent.reply import Reply
from companion.agent.run import Run, Step, ToolCall
from companion.agent.stops import Ending, Stop, gave_up
from companion.agent.tool_runner import ToolRunner
from companion.agent.toolbox import NAME, Toolbox
from companion.text import one_line
from companion.wire import Json, as_object, how_it_ended, parse_json, parse_written_json


class Protocol(ABC):
    name = ""
    default_prompt = ""
    default_nudge = prompts.NUDGE
    if_format_refused = ""
    """Advice for the caller, if the server will not take this protocol's `response_format`."""

    def __init__(self, options: Options) -> None:
        self.options, self.nudge = options, options.nudge or self.default_nudge

    def system(self, prompt: str) -> str:
        """The system message, made from the caller's prompt or the default one."""
        return prompt

    def request(self, run: Run) -> Json:
        """What the next request holds besides the model and the messages."""
        return {}

    @abstractmethod
    def read(self, reply: Reply, step: Step) -> None:
        """Fill in what a whole reply amounts to: the step's answer, calls or ending. If none, it gets a nudge."""

    def read_reply(self, reply: Reply, step: Step) -> None:
        """Half an answer is no answer, and half a tool call must not be run."""
        ended = "refused" if reply.refusal else how_it_ended(reply.finish_reason)
        if not reply.tool_calls and reply.finish_reason.lower().startswith(("tool", "function")):
            ended = "bad_call"  # The model asked for a tool, and the call did not arrive.
        if ended == "whole":
            self.read(reply, step)
            if step.answer is None and not (step.calls or step.ending or step.feedback):
                step.feedback = self.nudge
            return
        step.feedback = prompts.NOT_WHOLE if reply.tool_calls or ended == "bad_call" else ""
        step.ending = {
            "refused": Ending(
                Stop.REFUSED, f"The model refused: {reply.refusal or 'a content filter stopped the reply.'}"
            ),
            "cut_off": Ending(Stop.CUT_OFF, "The reply hit the length limit, so it is not whole."),
            "broken": Ending(
                Stop.ERROR,
                f"The server broke off before the end of the reply ({one_line(reply.finish_reason, 60)}). Try again.",
            ),
        }.get(ended)

    def run_tools(self, step: Step, guards: Guards, progress: Progress) -> None:  # noqa: B027
        """Only a protocol with tools has anything to do."""

    def results_or_nudge(self, step: Step) -> list[Json]:
        """What the model is told after its reply."""
        return [*map(self.result, step.calls), *([user(step.feedback)] if step.feedback else [])]

    def result(self, call: ToolCall) -> Json:
        return user(f"Observation: {call.result}")


class ToolProtocol(Protocol):
    options: ToolOptions

    def __init__(self, tools: Iterable[Callable[..., Any]], options: ToolOptions) -> None:
        super().__init__(options)
        self.tools = Toolbox(tools, options)

    def run_tools(self, step: Step, guards: Guards, progress: Progress) -> None:
        if step.calls:
            ToolRunner(self.tools, step, guards, progress).run_all()


class Marker(Protocol):
    """Free text, ended by FINAL_ANSWER:."""

    name, default_prompt = "marker", prompts.SYSTEM_PROMPT

    def system(self, prompt: str) -> str:
        return f"{prompt}\n{prompts.GIVE_UP_MARKER}" if self.options.can_give_up else prompt

    def read(self, reply: Reply, step: Step) -> None:
        if self.options.can_give_up and (why := extract_give_up(reply.text)) is not None:
            step.ending = gave_up(why)
        else:
            step.answer = extract_final_answer(reply.text)


class Structured(Protocol):
    """A JSON object with a thought, an action and an answer."""

    name, default_prompt = "structured", prompts.STRUCTURED_PROMPT

    def system(self, prompt: str) -> str:
        prompt += f"\n{prompts.GIVE_UP_ACTION}" if self.options.can_give_up else ""
        return prompt if "json" in prompt.lower() else f"{prompt}\nReply in JSON."  # JSON mode needs the word.

    def request(self, run: Run) -> Json:
        return {"response_format": {"type": "json_object"}}

    def read(self, reply: Reply, step: Step) -> None:
        data = extract_json(reply.text)
        action, answer = str(as_object(data).get("action")).strip().lower(), as_text(as_object(data).get("answer"))
        if not isinstance(data, dict):
            step.feedback = prompts.NOT_JSON
        elif action == "finish":
            step.answer, step.feedback = (answer, "") if answer else (None, prompts.NO_ANSWER)
        elif action == "give_up" and self.options.can_give_up:
            step.ending = gave_up(answer or as_text(data.get("thought")))
        elif action != "continue":
            step.feedback = prompts.UNKNOWN_ACTION


def as_text(value: Any) -> str:
    if value is None:
        return ""
    return value.strip() if isinstance(value, str) else json.dumps(value, ensure_ascii=False)


class React(ToolProtocol):
    """Thought, Action and Observation, in plain text."""

    name, default_prompt, default_nudge = "react", prompts.REACT_PROMPT, prompts.REACT_NUDGE

    def system(self, prompt: str) -> str:
        prompt += "" if "{tools}" in prompt else "\n\nYour tools:\n{tools}"
        return prompt.replace("{tools}", "\n".join(tool.as_text() for tool in self.tools.by_name.values()))

    def read(self, reply: Reply, step: Step) -> None:
        parts = split_react(reply.text)
        step.messages, step.answer = [assistant(parts.kept)], parts.answer
        step.note = "The model wrote on past its action. That part was cut from the history." if parts.cut else ""
        if parts.answer and has_call_as_text(parts.answer, self.tools.parameters, step.run):
            step.answer = None  # A call under the wrong label. The nudge gives the right one.
        if parts.action is None:
            return
        if parsed := parse_action(parts.action):
            step.calls = [self.tools.call_from(*parsed)]
        else:
            step.calls = [ToolCall(one_line(parts.action.partition("(")[0], 64), {}, problem=prompts.BAD_ACTION)]


class NativeTools(ToolProtocol):
    """The provider's own tool calls. A reply with no call is the answer."""

    name, default_prompt, default_nudge = "tools", prompts.TOOL_PROMPT, prompts.TOOL_NUDGE

    def request(self, run: Run) -> Json:
        return {"tools": self.tools.schemas} if self.tools.by_name else {}

    def read(self, reply: Reply, step: Step) -> None:
        if reply.tool_calls:
            step.calls = [_call_in(asked) for asked in reply.tool_calls]
            kept = [_for_the_history(asked, call) for asked, call in zip(reply.tool_calls, step.calls, strict=True)]
            step.messages = [
                {"role": "assistant", "content": reply.text or None, "tool_calls": kept, **reply.reasoning}
            ]
        elif has_call_as_text(reply.text, self.tools.parameters, step.run):
            step.feedback = prompts.CALL_AS_TEXT
        else:
            step.answer = without_thinking(reply.text).strip() or None

    def result(self, call: ToolCall) -> Json:
        return {"role": "tool", "tool_call_id": call.id, "content": call.result}


def _call_in(asked: Json) -> ToolCall:
    name, written = asked["function"]["name"], asked["function"]["arguments"]
    if isinstance(arguments := parse_written_json(written), dict):
        return ToolCall(name, arguments, asked["id"])
    problem = f"the arguments must be one JSON object, but they were: {one_line(written, 200)}"
    return ToolCall(name, {}, asked["id"], problem)


def _for_the_history(asked: Json, call: ToolCall) -> Json:
    """The result tells the model what it got wrong. Left in the call, it would get every later request refused."""
    written = asked["function"]["arguments"]
    function = {
        "name": call.name if NAME.fullmatch(call.name) else "unknown_tool",
        "arguments": written if isinstance(parse_json(written), dict) else json.dumps(call.arguments),
    }
    signature = {"extra_content": asked["extra_content"]} if asked.get("extra_content") else {}
    return {"id": call.id, "type": "function", "function": function, **signature}
