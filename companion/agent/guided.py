"""The guided protocol: each reply is held to a JSON schema that is made from the tools."""

from companion.agent.parsing import extract_json
from companion.agent.protocols import ToolProtocol, as_text
from companion.agent.reply import Reply
from companion.agent.run import Run, Step, ToolCall
from companion.wire import Json, as_object

GUIDED_PROMPT = """\
You work on a task with these tools, one call in each reply:
{tools}

Reply in JSON, with a short thought and then an action: a tool and its arguments, or the answer."""


def _object(**properties: Json) -> Json:
    return {"type": "object", "properties": properties, "required": list(properties), "additionalProperties": False}


class Guided(ToolProtocol):
    name, default_prompt = "guided", GUIDED_PROMPT

    def system(self, prompt: str) -> str:
        prompt += "" if "{tools}" in prompt else "\n\nYour tools:\n{tools}"
        return prompt.replace("{tools}", "\n".join(tool.as_text() for tool in self.tools.by_name.values()))

    def request(self, run: Run) -> Json:
        calls = [
            _object(tool={"type": "string", "enum": [name]}, arguments=_object(**tool.arguments_schema["properties"]))
            for name, tool in self.tools.by_name.items()
        ]
        schema = _object(thought={"type": "string"}, action={"anyOf": [*calls, _object(answer={"type": "string"})]})
        return {
            "response_format": {
                "type": "json_schema",
                "json_schema": {"name": "step", "strict": True, "schema": schema},
            }
        }

    def read(self, reply: Reply, step: Step) -> None:
        action = as_object(as_object(extract_json(reply.text)).get("action"))
        if "tool" in action:
            step.calls = [ToolCall(str(action["tool"]), as_object(action.get("arguments")))]
        else:
            step.answer = as_text(action.get("answer")) or None
