"""Storing a request that `context` shaped, with no second copy of any message."""

from pydantic_core import to_json

from companion.wire import Json

Part = tuple[int, int] | int
"""The start and end of a stretch of the history, or the place of one message among those that were inserted."""


def take_apart(request: list[Json], record: list[Json], inserted: list[Json]) -> list[Part]:
    """Where to find `request` again. A message that is stored nowhere yet is added to `inserted`."""
    in_record = {to_json(message): at for at, message in enumerate(record)}
    in_inserted = {to_json(message): at for at, message in enumerate(inserted)}
    parts: list[Part] = []
    for message in request:
        last = parts[-1] if parts else None
        if isinstance(last, tuple) and last[1] < len(record) and record[last[1]] == message:
            parts[-1] = (last[0], last[1] + 1)
        elif (written := to_json(message)) in in_record:
            parts.append((in_record[written], in_record[written] + 1))
        else:
            if written not in in_inserted:
                in_inserted[written] = len(inserted)
                inserted.append(message)
            parts.append(in_inserted[written])
    return parts


def put_together(parts: list[Part], record: list[Json], inserted: list[Json]) -> list[Json]:
    stretches = (record[slice(*part)] if isinstance(part, tuple) else [inserted[part]] for part in parts)
    return [message for stretch in stretches for message in stretch]
