"""What the guided agent tells the model: its prompt, its tools, and a hint after a call that did not help.

Every word here is part of a recording's key. docs/race.md says what each choice was tried against.
"""

import json

from companion.agent.schemas import spelled_out
from companion.agent.tool import Tool
from companion.wire import Json, as_object, objects_in

PROMPT = """\
You do the user's task with tools, one call at a time, and reply in JSON.

Never guess an id or a fact: look it up with a tool. Use a calculator if you have one. \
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
"action": {"tool": "answer", "arguments": {"text": "Ann's plant is wet, so I did not water it. It is 3 years old."}}}

Your tools:
{tools}"""
NO_TOOLS_PROMPT = 'Reply in JSON: {"thought": "your working", "action": {"answer": "your answer"}}'
ANSWER_TOOL = "End the task, and tell the user the result. Use it too for a sum or a fact that needs no other tool."
SEVERAL_CALLS = 'For calls that do not depend on each other, the action may be {"calls": [...]}.'

AFTER_AN_ERROR = "If an argument was wrong, call the tool that gives the right value."
AFTER_NOTHING = "Nothing was found that way. Try another tool if one fits, or else answer."
AFTER_A_REPEAT = "That is nothing new. Answer if you can, or else try another tool."
TOOLS_AGAIN = "The tools that you can call now:"
ALREADY_MADE = (
    "not run, because you have just made this call.\n"
    "Repeat it only if the task needs it twice. Otherwise take the next step, or answer."
)
NOT_A_STEP = 'Reply with only a JSON object whose "action" is {"tool": ..., "arguments": {...}} or {"answer": ...}.'


def listed(tool: Tool) -> str:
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
