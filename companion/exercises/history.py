"""The rules that a strict provider holds a message list to."""

from typing import Any

from companion.exercises.values import written
from companion.wire import Json, objects_in, text_of

ROLES = ("system", "developer", "user", "assistant", "tool")


def history_fault(messages: Any) -> str | None:
    """Why a provider would reject these messages, and what to do about it. None if it would not."""
    if not messages or objects_in(messages) != messages:
        return 'messages must be a list of dicts. Wrap each text like this: {"role": "user", "content": text}.'
    waiting: list[Any] = []
    for message in messages:
        if fault := _message_fault(message):
            return fault
        if message["role"] == "tool":
            if message.get("tool_call_id") not in waiting:
                return (
                    "A tool result answers no call. Append the model's own message first, once, "
                    'and then give each result a "tool_call_id" of call.id.'
                )
            waiting.remove(message.get("tool_call_id"))
        elif waiting:
            break
        else:
            waiting = [call.get("id") for call in objects_in(message.get("tool_calls"))]
    if waiting:
        return 'A tool call has no result. One reply can hold several calls, and each needs its own "tool" message.'
    if messages[-1]["role"] not in ("user", "tool"):
        return 'The model has nothing to reply to. End the list with a "user" message, such as the task or a nudge.'
    return None


def _message_fault(message: Json) -> str | None:
    role, content = message.get("role"), message.get("content")
    if role not in ROLES:
        return f'{written(role)} is not a role. Each message needs a "role": system, user, assistant or tool.'
    if role == "assistant" and content is None:
        empty = (
            "A reply with no text was added to the history. If it held tool calls, append the whole message. "
            "If not, look at its finish_reason before you go on."
        )
        return None if message.get("tool_calls") else empty
    if role == "user" and isinstance(content, str) and not content.strip():
        return 'A "user" message is empty, so the model has nothing to reply to. Give it words, such as "Continue."'
    if not (isinstance(content, str) or text_of(content)):
        return (
            f'A "content" must be text, but one is {written(content):.60}. '
            "For a reply, append its text: .message.content. Turn any other value into text with str()."
        )
    return None


def said_by(role: str, messages: list[Json]) -> list[str]:
    return [text_of(message.get("content")) for message in messages if message["role"] == role]


def all_text(messages: list[Json]) -> str:
    return "\n".join(text_of(message.get("content")) for message in messages)
