"""The loop that people write by hand: no checks, no limit but the turn cap, and one tool at a time."""

import json

from openai import OpenAI

from tests.benchmark.contenders import KEY, MODEL, TASK, NoAnswer


def schema_of(tool):
    properties = {name: {"type": "integer"} for name in tool.__annotations__ if name != "return"}
    parameters = {"type": "object", "properties": properties, "required": list(properties)}
    return {
        "type": "function",
        "function": {"name": tool.__name__, "description": tool.__doc__, "parameters": parameters},
    }


def build(url, tools, settings):
    client = OpenAI(base_url=url, api_key=KEY)
    by_name, schemas = {tool.__name__: tool for tool in tools}, [schema_of(tool) for tool in tools]

    def run():
        messages = [{"role": "user", "content": TASK}]
        for _ in range(settings["max_turns"]):
            reply = client.chat.completions.create(model=MODEL, messages=messages, tools=schemas).choices[0].message
            if not reply.tool_calls:
                return reply.content
            messages.append(reply.model_dump(exclude_none=True))
            for call in reply.tool_calls:
                result = by_name[call.function.name](**json.loads(call.function.arguments))
                messages.append({"role": "tool", "tool_call_id": call.id, "content": str(result)})
        raise NoAnswer("max_turns", "The turn cap was reached.")

    return run
