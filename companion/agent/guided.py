"""The guided protocol: each reply is held to a JSON schema that is made from the tools.

Every word here is part of a recording's key. docs/race.md says what each choice was tried against.
"""

import json
from collections.abc import Callable, Iterable
from typing import Any

from companion.agent.answer_type import answer_schema
from companion.agent.drafts import without_thinking
from companion.agent.history import user
from companion.agent.options import ToolOptions
from companion.agent.protocols import ToolProtocol, as_text
from companion.agent.reply import Reply
from companion.agent.run import Run, Step, ToolCall
from companion.agent.schemas import spelled_out
from companion.agent.stops import Ending, Stop
from companion.agent.strict import TEXT, Strict, as_meant, one_of, record
from companion.agent.stuck import WINDOW
from companion.agent.tool import Tool
from companion.errors import SetupError
from companion.wire import Json, as_object, objects_in, parse_written_json

GUIDED_PROMPT = """\
You do the user's task with tools, one call at a time, and reply in JSON.

Never guess an id or a fact: look it up with a tool. Do arithmetic with a tool, if there is one. \
Change something only if the task tells you to, and check any condition first.

An example, with other tools than yours:
Task: Water Ann's plant if it is dry, and tell me its age.
{"need": "First which plant is Ann's, so I look up Ann. Then whether that plant is dry, and its age.", \
"action": {"tool": "get_person", "arguments": {"name": "Ann"}}}
Result: Ann, age 52, plant P7
{"thought": "Ann's plant is P7. The age 52 is Ann's own, so I still need to look up P7.", \
"action": {"tool": "get_plant", "arguments": {"id": "P7"}}}
Result: soil wet, age 3
{"thought": "P7 is wet, so I must leave it. Its age is 3. Nothing is left to do.", \
"action": {"answer": "Ann's plant is wet, so I did not water it. It is 3 years old."}}

Your tools:
{tools}"""
NO_TOOLS_PROMPT = 'Reply in JSON: {"thought": "your working", "action": {"answer": "your answer"}}'
SEVERAL_CALLS = 'For calls that do not depend on each other, the action may be {"calls": [...]}.'

AFTER_AN_ERROR = "If an argument was wrong, look up the right value and try again."
AFTER_NOTHING = "Nothing was found that way. Try another tool if one fits, or else answer."
AFTER_A_REPEAT = "That is the same as before. Try other arguments or another tool, or else answer."
ALREADY_MADE = (
    "not run, because you have just made this call. Repeat it only if the task needs it twice. "
    "Otherwise take the next step, or answer."
)
NOT_A_STEP = 'Reply with only a JSON object whose "action" is {"tool": ..., "arguments": {...}} or {"answer": ...}.'
WITHOUT_SCHEMAS = (
    "The guided agent needs a server that holds replies to a JSON schema, as OpenAI, llama.cpp and Ollama do. "
    "With this one, use run_tool_agent or run_react_agent."
)

LONGEST_RESTATED_TASK = 1000
"""In characters. A longer one, such as a pasted document, would cost too much in every turn."""
_NOTHING = ("[]", "{}", "null")
_NOT_THE_ARGUMENTS = ("not run", "may still take effect")
"""The loop's own words for a call that was declined, held back or late. "Try again" would be bad advice."""


class Guided(ToolProtocol):
    name, default_prompt, default_nudge = "guided", GUIDED_PROMPT, "Call a tool, or give your answer."
    if_format_refused = WITHOUT_SCHEMAS

    def __init__(self, tools: Iterable[Callable[..., Any]], options: ToolOptions) -> None:
        super().__init__(tools, options)
        if "response_format" in (options.settings or {}):
            raise SetupError("The guided agent sets response_format itself. For a typed answer, pass answer_type=.")
        self.has_tools = bool(self.tools.by_name)
        self.several = self.has_tools and options.parallel and not options.one_call_per_turn
        self.answer_schema = TEXT if options.answer_type is None else answer_schema(options.answer_type)
        strict = Strict()
        calls = [
            record(tool=TEXT | {"enum": [name]}, arguments=strict.convert(tool.arguments_schema))
            for name, tool in self.tools.by_name.items()
        ]
        batch = [record(calls={"type": "array", "items": one_of(calls)})] if self.several else []
        self.action = one_of([*calls, *batch, record(answer=strict.convert(self.answer_schema))])
        self.definitions = {"$defs": strict.definitions} if strict.definitions else {}

    def system(self, prompt: str) -> str:
        """Ours follows the caller's prompt, unless it has a {tools} of its own: then it stands alone."""
        if "{tools}" not in prompt:
            prompt = f"{prompt}\n\n{GUIDED_PROMPT}"
        if not self.has_tools:
            prompt = prompt.replace(GUIDED_PROMPT, NO_TOOLS_PROMPT)
        listing = [*map(_listed, self.tools.by_name.values()), *([SEVERAL_CALLS] if self.several else [])]
        return prompt.replace("{tools}", "\n".join(listing))

    def request(self, run: Run) -> Json:
        # Asked first what it needs, a small model looks things up before it acts.
        notes = {"need" if self.has_tools and not run.steps else "thought": TEXT}
        described = {"name": "step", "strict": True, "schema": record(**notes, action=self.action) | self.definitions}
        return {"response_format": {"type": "json_schema", "json_schema": described}}

    def read(self, reply: Reply, step: Step) -> None:
        # Only a reply that is all JSON counts: a call that is quoted among other words must not run.
        written = without_thinking(reply.text).strip().removeprefix("```json").strip("`")
        action = as_object(as_object(parse_written_json(written)).get("action"))
        if action.keys() == {"answer"}:
            answer = as_meant(action["answer"], self.answer_schema)
            is_typed_null = answer is None and self.options.answer_type is not None
            step.answer = "null" if is_typed_null else as_text(answer) or None
        elif "tool" in action or "calls" in action:
            step.calls = [self._call(asked, step.run) for asked in objects_in(action.get("calls", [action]))]
        elif step.run.steps and step.run.steps[-1].feedback == NOT_A_STEP:
            step.ending = Ending(Stop.ERROR, f"Two replies in a row did not fit the schema. {WITHOUT_SCHEMAS}")
        else:
            step.feedback = NOT_A_STEP

    def _call(self, asked: Json, run: Run) -> ToolCall:
        name, arguments = str(asked.get("tool")), asked.get("arguments", {})
        if not isinstance(arguments, dict):
            return ToolCall(name, {}, problem="the arguments must be one JSON object.")
        if tool := self.tools.by_name.get(name):
            arguments = as_meant(arguments, tool.arguments_schema)
        call = ToolCall(name, arguments)
        call.problem = ALREADY_MADE if _is_a_slip(call, run.calls) else ""
        return call

    def results_or_nudge(self, step: Step) -> list[Json]:
        if not step.calls:
            return super().results_or_nudge(step)
        task = step.run.task if len(step.run.task) <= LONGEST_RESTATED_TASK else "as given above."
        earlier = [call for past in step.run.steps[-WINDOW:] for call in past.calls]
        return [user("\n\n".join([*(_reported(call, earlier) for call in step.calls), f"Task: {task}"]))]


def _is_a_slip(call: ToolCall, earlier: list[ToolCall]) -> bool:
    """Whether it repeats the last call that worked. A small model does that by accident, and might pay twice.

    So it is held back once. A model that asks again, to poll or to roll a die, gets its way from then on.
    """
    last = next((other for other in reversed(earlier) if _helped(other)), None)
    return bool(last and _same(call, last)) and not any(other.problem and _same(call, other) for other in earlier)


def _same(call: ToolCall, other: ToolCall) -> bool:
    return (call.name, call.arguments) == (other.name, other.arguments)


def _helped(call: ToolCall) -> bool:
    return not call.failed and call.result not in _NOTHING


def _reported(call: ToolCall, earlier: list[ToolCall]) -> str:
    shown = str(call) if len(str(call)) <= 120 else call.name
    return "\n".join(filter(None, [f"Result of {shown}: {call.result}", _hint(call, earlier)]))


def _hint(call: ToolCall, earlier: list[ToolCall]) -> str:
    if call.failed and any(words in call.result for words in _NOT_THE_ARGUMENTS):
        return ""
    if any(_same(call, other) and call.result == other.result for other in earlier):
        return AFTER_A_REPEAT
    return "" if _helped(call) else AFTER_AN_ERROR if call.failed else AFTER_NOTHING


def _listed(tool: Tool) -> str:
    fields = {name: as_object(field) for name, field in spelled_out(tool.arguments_schema)["properties"].items()}
    needed = tool.arguments_schema.get("required", ())
    typed = [
        f"{name}: {_type(field)}" if name in needed else f"{name}: {_type(field).removesuffix(' | null')} | null"
        for name, field in fields.items()
    ]
    notes = [f"{name}: {field['description']}" for name, field in fields.items() if field.get("description")]
    return " ".join([f"- {tool.name}({', '.join(typed)}):", tool.description, *notes])


def _type(field: Json) -> str:
    rules = {name: rule for name, rule in field.items() if name != "description"}
    if rules.keys() == {"anyOf"}:
        return " | ".join(_type(choice) for choice in objects_in(rules["anyOf"]))
    if "enum" in rules:
        return " | ".join(json.dumps(value, ensure_ascii=False) for value in rules["enum"])
    if rules.keys() == {"type"} and isinstance(rules["type"], str):
        return rules["type"]
    return json.dumps(rules, ensure_ascii=False) if rules else "any"
