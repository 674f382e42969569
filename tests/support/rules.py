"""What real providers refuse. Each rule takes a request's body and yields its complaints.

Nothing here imports `companion`, so that a mistake there cannot excuse itself here.
"""

import json
import re


def strict(body):
    """The rules that every provider shares."""
    messages = body.get("messages")
    if not messages:
        yield "messages is empty"
        return
    yield from history(messages)
    wants_json = (body.get("response_format") or {}).get("type") == "json_object"
    if wants_json and not any("json" in str(message.get("content")).lower() for message in messages):
        yield "JSON mode needs the word json in a message"
    if body.get("tools") == []:
        yield "tools is an empty list"
    if "stream_options" in body and not body.get("stream"):
        yield "stream_options needs stream"


def history(messages):
    seen, waiting = set(), set()
    for message in messages:
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting:
                yield "a tool result answers no call"
            if not isinstance(message.get("content"), str | list):
                yield "a tool result is not text"
            waiting.discard(message.get("tool_call_id"))
            continue
        if waiting:
            yield "a call has no result"
        calls = message.get("tool_calls") or []
        if not calls and not str(message.get("content") or "").strip():
            yield f"a message from the {message['role']} has neither text nor calls"
        for call in calls:
            if not str(call.get("id") or "").strip() or call["id"] in seen:
                yield "a call id is blank or repeated"
            if not re.fullmatch(r"[A-Za-z0-9_-]{1,64}", call["function"].get("name") or ""):
                yield "a call's name is not allowed"
            if not _is_object_in_a_string(call["function"].get("arguments")):
                yield "arguments are not a JSON object in a string"
            seen.add(call.get("id"))
        waiting = {call.get("id") for call in calls}
    if waiting:
        yield "a call has no result"


def _is_object_in_a_string(arguments):
    try:
        return isinstance(arguments, str) and isinstance(json.loads(arguments, parse_constant=int), dict)
    except ValueError:
        return False


def openai(body):
    yield from strict(body)
    if body["model"].startswith("gpt-4"):
        yield from (f"unrecognized argument: {name}" for name in body.keys() & {"reasoning_effort"})
        return
    refused = {"stop", "max_tokens"} | (set() if body.get("reasoning_effort") == "none" else {"temperature", "top_p"})
    if body["model"].endswith("-sol") and body.get("reasoning_effort") == "none":
        yield "unsupported value: reasoning_effort does not support none with this model"
    yield from (f"unsupported parameter: {name}" for name in body.keys() & refused)
    if body.get("tools") and body.get("reasoning_effort") != "none":
        yield "tools need reasoning_effort none"


SIGNATURE = {"google": {"thought_signature": "scripted-signature"}}


def gemini(body):
    yield from strict(body)
    known = {"model", "messages", "tools", "tool_choice", "response_format", "stream", "stream_options", "n"}
    known |= {"temperature", "top_p", "stop", "max_tokens", "max_completion_tokens", "reasoning_effort"}
    yield from (f"Unknown name {name}" for name in body.keys() - known)
    if body.get("reasoning_effort") == "none":
        yield "thinking cannot be turned off"
    for part in [body, *body["messages"]]:
        yield from (f"Value is not a string: null ({name})" for name in part if part[name] is None)
    for message in body["messages"]:
        if message.get("tool_calls") and message["tool_calls"][0].get("extra_content") != SIGNATURE:
            yield "a call has lost its thought_signature"


def ollama(body):
    """Ollama ignores a field that it does not list. For a length limit that is worse than a refusal."""
    yield from strict(body)
    known = {"model", "messages", "tools", "tool_choice", "response_format", "stream", "stream_options", "seed"}
    known |= {"temperature", "top_p", "stop", "max_tokens", "frequency_penalty", "presence_penalty", "reasoning_effort"}
    yield from (f"{name} would be ignored" for name in body.keys() - known)


def lm_studio(body):
    yield from strict(body)
    if body.get("response_format", {}).get("type") == "json_object":
        yield "'response_format.type' must be 'json_schema' or 'text'"


def no_formats(body):
    """As Anthropic's compatible endpoint, which takes only a strict schema."""
    yield from strict(body)
    if (wanted := body.get("response_format", {})).get("type") == "json_object":
        yield "response_format.type: Input should be 'json_schema'"
    elif wanted and not wanted["json_schema"].get("strict"):
        yield "response_format.json_schema.strict: Field required"


def mistral(body):
    yield from strict(body)
    for name in sorted(body.keys() & {"stream_options", "max_completion_tokens"}):
        yield f"extra_forbidden: body, {name}: Extra inputs are not permitted"
