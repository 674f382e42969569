"""Live replies differ from the recorded ones, and no cell may crash because of that."""

import json
import os
import zlib

import pytest

from companion.cli.notebooks import choose_lessons, notebook_client, read_notebook
from tests.support.server import Server, call, calls, says, vectors

UNHELPFUL = ["I am not sure.", "FINAL_ANSWER: 7", "[1, 2]", '{"action": "finish", "answer": "Soup"}', "Answer: maybe"]


def unhelpful(body):
    """A scripted model that does nothing that a lesson hopes for. Its choice depends on the request alone."""
    if "input" in body:
        return vectors(body)
    roll = zlib.crc32(json.dumps(body["messages"]).encode())
    if body.get("tools") and roll % 2:
        return calls(call("no_such_tool" if roll % 3 else body["tools"][0]["function"]["name"], id=f"c{roll}"))
    return says("", "length") if "max_completion_tokens" in body else says(UNHELPFUL[roll % len(UNHELPFUL)])


@pytest.mark.parametrize("path", choose_lessons([]), ids=lambda path: path.stem)
def test_a_lesson_survives_a_live_model_that_says_something_else(path, tmp_path):
    with Server(unhelpful) as server:
        live = os.environ | {"COMPANION_REPLAY_ONLY": "0", "COMPANION_PROVIDER": server.url, "COMPANION_MODEL": "test"}
        live["COMPANION_EMBEDDING_MODEL"] = "test-embedder"
        notebook_client(read_notebook(path), tmp_path).execute(env=live)
    assert server.requests
    assert server.complaints == []
