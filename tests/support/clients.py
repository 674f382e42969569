"""Short ways to call a client."""

from companion import connect, scripted


def script(*lines):
    """The `client` and `model` arguments of an agent that replies with `lines`."""
    client, model = scripted(lines[0] if callable(lines[0]) else lines)
    return {"client": client, "model": model}


def recorded(*provider, **more):
    """The same for what `connect` returns."""
    client, model = connect(*provider, **more)
    return {"client": client, "model": model}


def ask(to, text="Hello.", **more):
    """A raw SDK call, as a lesson makes it."""
    messages = [{"role": "user", "content": text}] if isinstance(text, str) else text
    return to["client"].chat.completions.create(model=to["model"], messages=messages, **more)


def streamed_text(stream):
    return "".join(chunk.choices[0].delta.content or "" for chunk in stream if chunk.choices)
