"""The guided protocol: each reply is held to a JSON schema that is made from the tools."""

from collections.abc import Callable, Iterable
from typing import Any

from companion.agent import guided_words as words
from companion.agent.answer_type import answer_schema
from companion.agent.drafts import without_thinking
from companion.agent.history import user
from companion.agent.options import ToolOptions
from companion.agent.protocols import ToolProtocol, as_text
from companion.agent.reply import Reply
from companion.agent.run import Run, Step, ToolCall
from companion.agent.stops import Ending, Stop
from companion.agent.strict import TEXT, Strict, as_meant, one_of, record
from companion.agent.stuck import WINDOW
from companion.errors import SetupError
from companion.wire import Json, as_object, objects_in, parse_written_json

WITHOUT_SCHEMAS = (
    "The guided agent needs a server that holds replies to a JSON schema, as OpenAI, llama.cpp and Ollama do. "
    "With this one, use run_tool_agent or run_react_agent."
)
LONGEST_RESTATED_TASK, LONGEST_RESTATED_TOOLS = 1000, 2500
"""In characters. More, such as a pasted document or a hundred tools, would cost too much to send again."""
_NOTHING = ("[]", "{}", "null")
_NOT_THE_ARGUMENTS = ("not run", "may still take effect")
"""The loop's own words for a call that was declined, held back or late. "Try again" would be bad advice."""


class Guided(ToolProtocol):
    name, default_prompt, default_nudge = "guided", words.PROMPT, "Call a tool, or give your answer."
    if_format_refused = WITHOUT_SCHEMAS

    def __init__(self, tools: Iterable[Callable[..., Any]], options: ToolOptions) -> None:
        super().__init__(tools, options)
        if "response_format" in (options.settings or {}):
            raise SetupError("The guided agent sets response_format itself. For a typed answer, pass answer_type=.")
        offered, is_typed = self.tools.by_name, options.answer_type is not None
        several = bool(offered) and options.parallel and not options.one_call_per_turn
        self.answer_schema = answer_schema(options.answer_type) if is_typed else TEXT
        # Among tools, a small model looks only for another tool. So answering is one, under a name that is free.
        self.answer_tool, self.answer_field = "answer", "value" if is_typed else "text"
        while self.answer_tool in offered:
            self.answer_tool = f"final_{self.answer_tool}"

        strict = Strict()
        calls = [_call_of(name, strict.convert(tool.arguments_schema)) for name, tool in offered.items()]
        batch = [record(calls={"type": "array", "items": one_of(calls)})] if several else []
        answer = strict.convert(self.answer_schema)
        finish = _call_of(self.answer_tool, record(**{self.answer_field: answer})) if calls else record(answer=answer)
        self.action = one_of([*calls, *batch, finish])
        self.definitions = {"$defs": strict.definitions} if strict.definitions else {}

        answering = f"- {self.answer_tool}({'value' if is_typed else 'text: string'}): {words.ANSWER_TOOL}"
        lines = [*map(words.listed, offered.values()), answering, *([words.SEVERAL_CALLS] if several else [])]
        self.listing = "\n".join(lines) if offered else ""

    def system(self, prompt: str) -> str:
        """Ours follows the caller's prompt, unless it has a {tools} of its own: then it stands alone."""
        if "{tools}" not in prompt:
            prompt = f"{prompt}\n\n{words.PROMPT}"
        if not self.listing:
            prompt = prompt.replace(words.PROMPT, words.NO_TOOLS_PROMPT)
        return prompt.replace("{tools}", self.listing)

    def request(self, run: Run) -> Json:
        schema = record(**dict.fromkeys(self._notes(run.steps), TEXT), action=self.action) | self.definitions
        described = {"name": "step", "strict": True, "schema": schema}
        return {"response_format": {"type": "json_schema", "json_schema": described}}

    def _notes(self, steps: list[Step]) -> list[str]:
        """What the model writes before it acts. The fields' names are prompts too."""
        if not steps:
            return ["need" if self.listing else "thought"]  # Asked what it needs, it looks things up first.
        earlier = _recent_calls(steps[-WINDOW - 1 : -1])
        if any(_is_a_repeat(call, earlier) for call in steps[-1].calls):
            return ["what_the_results_say", "what_is_left"]  # In a rut it copies its last reply. Now it cannot.
        return ["thought"]

    def read(self, reply: Reply, step: Step) -> None:
        # Only a reply that is all JSON counts: a call that is quoted among other words must not run.
        written = without_thinking(reply.text).strip().removeprefix("```json").strip("`")
        action = as_object(as_object(parse_written_json(written)).get("action"))
        if action.get("tool") == self.answer_tool:
            given = as_object(action.get("arguments"))
            action = {"answer": given[self.answer_field]} if self.answer_field in given else {}
        if action.keys() == {"answer"}:
            answer = as_meant(action["answer"], self.answer_schema)
            is_typed_null = answer is None and self.options.answer_type is not None
            step.answer = "null" if is_typed_null else as_text(answer) or None
        elif "tool" in action or "calls" in action:
            step.calls = [self._call(asked, step) for asked in objects_in(action.get("calls", [action]))]
        elif step.run.steps and step.run.steps[-1].feedback == words.NOT_A_STEP:
            step.ending = Ending(Stop.ERROR, f"Two replies in a row did not fit the schema. {WITHOUT_SCHEMAS}")
        else:
            step.feedback = words.NOT_A_STEP

    def _call(self, asked: Json, step: Step) -> ToolCall:
        name, arguments = str(asked.get("tool")), asked.get("arguments", {})
        if not isinstance(arguments, dict):
            return ToolCall(name, {}, problem="the arguments must be one JSON object.")
        if tool := self.tools.by_name.get(name):
            arguments = as_meant(arguments, tool.arguments_schema)
        call = ToolCall(name, arguments)
        call.problem = words.ALREADY_MADE if _is_a_slip(call, step) else ""
        return call

    def results_or_nudge(self, step: Step) -> list[Json]:
        if not step.calls:
            return super().results_or_nudge(step)
        earlier = _recent_calls(step.run.steps)
        hints = [_hint(call, earlier) for call in step.calls]
        results = "\n\n".join(map(_reported, step.calls, hints))
        if any(hints) and len(self.listing) <= LONGEST_RESTATED_TOOLS:  # By now the first list is far behind.
            results += f"\n{words.TOOLS_AGAIN}\n{self.listing}"
        task = step.run.task if len(step.run.task) <= LONGEST_RESTATED_TASK else "as given above."
        return [user(f"{results}\n\nTask: {task}")]


def _call_of(name: str, arguments: Json) -> Json:
    return record(tool=TEXT | {"enum": [name]}, arguments=arguments)


def _recent_calls(steps: list[Step]) -> list[ToolCall]:
    return [call for step in steps[-WINDOW:] for call in step.calls]


def _is_a_slip(call: ToolCall, step: Step) -> bool:
    """Whether it repeats the last call that worked, by accident. A small model does that, and might pay twice.

    To poll or to roll a die, the model must ask again after it was held back, and not by copying its last reply.
    """
    earlier = step.run.calls
    last = next((other for other in reversed(earlier) if _helped(other)), None)
    if not (last and _same(call, last)):
        return False
    return step.text == step.run.steps[-1].text or not any(other.problem and _same(call, other) for other in earlier)


def _is_a_repeat(call: ToolCall, earlier: list[ToolCall]) -> bool:
    """Whether it was made before with the same result, or has been held back."""
    return any(
        _same(call, other) and (call.result == other.result or call.problem or other.problem) for other in earlier
    )


def _same(call: ToolCall, other: ToolCall) -> bool:
    return (call.name, call.arguments) == (other.name, other.arguments)


def _helped(call: ToolCall) -> bool:
    return not call.failed and call.result not in _NOTHING


def _reported(call: ToolCall, hint: str) -> str:
    shown = str(call) if len(str(call)) <= 120 else call.name
    return "\n".join(filter(None, [f"Result of {shown}: {call.result}", hint]))


def _hint(call: ToolCall, earlier: list[ToolCall]) -> str:
    if call.failed and any(ours in call.result for ours in _NOT_THE_ARGUMENTS):
        return ""
    if any(_same(call, other) and call.result == other.result for other in earlier):
        return words.AFTER_A_REPEAT
    return "" if _helped(call) else words.AFTER_AN_ERROR if call.failed else words.AFTER_NOTHING
