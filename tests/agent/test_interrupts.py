import threading

import pytest
from jupyter_client.manager import start_new_kernel

from companion import run_agent, run_tool_agent, tool_call
from tests.support.clients import script
from tests.support.rules import history
from tests.support.server import says


def press_stop(*_):
    raise KeyboardInterrupt


def test_stop_during_a_call_keeps_the_steps():
    run = run_agent("Go.", **script(lambda messages: "Thinking." if len(messages) == 2 else press_stop()))
    assert (run.stop, run.answer, len(run.steps)) == ("interrupted", None, 1)


def test_stop_at_the_approval_prompt_runs_nothing():
    booked = []

    def book():
        booked.append(True)

    run = run_tool_agent("Go.", [book], **script(tool_call("book")), approve=press_stop)
    assert (run.stop, booked, list(history(run.messages))) == ("interrupted", [], [])


def test_a_stopped_stream_prints_nothing_later(live, capsys, monkeypatch):
    started, stopped, ended = threading.Event(), threading.Event(), []

    def interrupted_wait(call, deadline):
        ended.append(call)
        started.wait(20)
        press_stop()

    monkeypatch.setattr("companion.agent.model.finishes", interrupted_wait)
    _, to = live([{"chunks": [started.set, lambda: stopped.wait(20), {"content": "Late."}], "finish_reason": "stop"}])
    assert run_agent("Go.", **to, stream=True, timeout=60).stop == "interrupted"
    stopped.set()
    ended[0].exception(20)
    assert "Late." not in capsys.readouterr().out


SETUP = """
import asyncio, time
from companion import connect, run_agent, run_tool_agent, scripted, tool_call
async def double(n: int):
    await asyncio.sleep(0)
    return n * 2
def hang():
    time.sleep(0.2)
    print("waiting", flush=True)
    time.sleep(600)
"""


@pytest.fixture
def cell(serve):
    """Run code in a real kernel, and press stop when `stop_when(the output so far)` is true."""
    manager, client = start_new_kernel(startup_timeout=120)

    def run(code, stop_when=lambda shown: False):
        shown, over = [], threading.Event()

        def watch():
            while not over.wait(0.05):
                if stop_when("".join(shown)):
                    return manager.interrupt_kernel()

        def keep(message):
            shown.extend([message["content"].get("text", ""), *message["content"].get("traceback", [])])

        threading.Thread(target=watch, daemon=True).start()
        client.execute_interactive(code, output_hook=keep, timeout=120)
        over.set()
        return "".join(shown)

    yield run
    client.stop_channels()
    manager.shutdown_kernel(now=True)


def test_in_a_real_kernel(cell, serve):
    assert cell(SETUP) == ""
    in_a_tool = """
client, model = scripted([tool_call("double", n=2), tool_call("hang")])
run = run_tool_agent("Go.", [double, hang], client=client, model=model, tool_timeout=600)
print(run.stop, run.calls[0].result, run.messages[-1]["role"])"""
    assert cell(in_a_tool, lambda shown: "waiting" in shown).endswith("interrupted 4 tool\n")

    server = serve([says("Thinking."), says("Late.", delay=600)])
    in_a_call = f"""
client, model = connect(base_url="{server.url}")
run = run_agent("Go.", client=client, model=model)
print(run.stop, len(run.steps))"""
    assert cell(in_a_call, lambda shown: len(server.requests) == 2).endswith("interrupted 1\n")

    assert cell('run_agent("Never recorded.")').startswith("RecordingError: This request has no recording")
