import io
import sys
import threading

import pytest

from companion import run_agent, run_tool_agent, tool_call
from tests.support.clients import script
from tests.support.server import says


def add(a: int, b: int):
    return a + b


class Screen(io.StringIO):
    def __init__(self):
        super().__init__()
        self.shows_first_word = threading.Event()

    def flush(self):
        if "One" in self.getvalue():
            self.shows_first_word.set()


@pytest.mark.parametrize("timeout", [None, 60])
def test_text_is_shown_before_the_rest_is_sent(live, monkeypatch, timeout):
    screen, in_time = Screen(), []
    chunks = [{"content": "One"}, lambda: in_time.append(screen.shows_first_word.wait(20)), {"content": " two."}]
    _, to = live([{"chunks": chunks, "finish_reason": "stop"}])
    monkeypatch.setattr(sys, "stdout", screen)
    run = run_tool_agent("Go.", [], **to, stream=True, timeout=timeout)
    assert (in_time, screen.getvalue(), run.tokens) == ([True], "turn 1 [live] One two.\n", 100)


def test_streaming_changes_neither_the_run_nor_the_output_between_runs(capsys):
    to = script(tool_call("add", a=2, b=3), "It is\n\n 5. ")
    plain = run_tool_agent("Go.", [add], **to, show=False)
    for _ in range(2):
        assert run_tool_agent("Go.", [add], **to, stream=True) == plain
        shown = "turn 1 [scripted]\n  call   add(a=2, b=3)\n  result 5\nturn 2 [scripted] It is\n\n 5. \n"
        assert capsys.readouterr().out == shown


def piece(arguments, name=None, **more):
    return {"tool_calls": [{"function": {"name": name, "arguments": arguments}, **more}]}


A, B, END = '{"a": 1,', '{"a": 2,', ' "b": 10}'


@pytest.mark.parametrize(
    "chunks",
    [
        [piece(A, "add", index=0, id="x"), piece(B, "add", index=1, id="y"), piece(END, index=0), piece(END, index=1)],
        [piece(A, "add", index=0, id="x"), piece(END, index=0), piece(B + END, "add", index=0, id="y")],
        [piece(A + END, "add", id=""), piece(B + END, "add", id="")],
        [piece(A, "add", index=0), piece(END, "add", index=0), piece(B, "add", index=1), piece(END, "add", index=1)],
        [piece({"a": 1, "b": 10}, "add"), piece({"a": 2, "b": 10}, "add")],
    ],
    ids=["interleaved", "index always 0", "no index and no id", "name in every piece", "arguments as objects"],
)
def test_streamed_calls_are_put_together(live, chunks):
    _, to = live([{"chunks": chunks, "finish_reason": "stop"}, says("Done.")])
    assert [call.result for call in run_tool_agent("Go.", [add], **to, stream=True).calls] == ["11", "12"]


def events(text):
    return {"status": 200, "headers": {"content-type": "text/event-stream"}, "body": text.encode()}


HALF = 'data: {"choices": [{"delta": {"content": "FINAL_ANSWER: 4"}}]}\n\n'


@pytest.mark.parametrize(
    "reply",
    [
        {"chunks": [{"content": "FINAL_ANSWER: 4"}], "hang_up": True},
        events(HALF),
        events(HALF + 'data: {"error": {"message": "Overloaded."}}\n\n'),
        events(HALF + 'data: {"choi\n\n'),
    ],
    ids=["hang-up", "no end", "error event", "broken event"],
)
def test_half_a_stream_is_no_answer(live, reply):
    _, to = live([reply])
    run = run_agent("Go.", **to, stream=True)
    assert (run.stop, run.answer) == ("error", None)


def test_comments_crlf_and_line_separators_in_a_stream(live):
    data = 'data:{"choices": [{"delta": {"content": "FINAL_ANSWER: é\u2028!"}, "finish_reason": "stop"}]}'
    _, to = live([events(f": ping\r\n\r\n{data}\r\n\r\ndata: [DONE]")])
    assert run_agent("Go.", **to, stream=True).answer == "é\u2028!"


def test_a_server_that_does_not_stream_still_answers(live):
    _, to = live([{"status": 200, "body": {"choices": [says("FINAL_ANSWER: 4")]}}])
    assert run_agent("Go.", **to, stream=True).answer == "4"


def test_the_timeout_ends_a_stream_that_drips(live):
    drip = [{"content": "a"}, lambda: threading.Event().wait(0.05)] * 1200
    _, to = live([{"chunks": drip, "finish_reason": "stop"}])
    assert run_tool_agent("Go.", [], **to, stream=True, timeout=0.3).stop == "timeout"
