import asyncio
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from companion import SetupError, run_react_agent, run_tool_agent, tool_call
from companion.mcp import ServerError, start_server
from companion.mcp.checks import check_by_schema
from tests.support.clients import script

SERVERS = Path(__file__).with_name("mcp_servers")
BY_HAND = SERVERS / "by_hand.py"


@pytest.fixture(scope="module")
def server():
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("MY_KEY", "private")
        started = start_server(SERVERS / "with_the_sdk.py", env={"GIVEN": "yes"})
    with started:
        yield started


def results(tools, *asked, **options):
    return [call.result for call in run_tool_agent("Go.", tools, **script(list(asked), "Done."), **options).calls]


def ends(pid):
    for _ in range(400):
        if not psutil.pid_exists(pid):
            return True
        time.sleep(0.05)
    return False


def test_a_listed_tool_is_an_ordinary_tool(server):
    parameters = {"type": "object", "properties": {"a": {"type": "integer"}, "b": {"type": "integer"}}}
    described = {"name": "maths_add", "description": "Add two numbers.", "parameters": parameters | {"required": ["a"]}}
    assert server.tools[0].schema["function"] == described
    assert results(server.tools, tool_call("maths_add", a="1")) == ["42"]
    run = run_react_agent("Go.", server.tools, **script("Action: maths_add(2, 3)", "Answer: 5"))
    assert run.calls[0].result == "5"


@pytest.mark.parametrize(
    ("asked", "fault"),
    [
        (tool_call("maths_add"), "a is missing"),
        (tool_call("maths_add", a="two"), "a has a wrong value"),
        (tool_call("maths_add", a=1, c=2), "c is not one of its arguments"),
        (tool_call("order", line={"item": "tube", "qty": 50}), "The fields are item, quantity"),
        (tool_call("order", line={"item": "tube"}, at=1430), "HH:MM"),
    ],
)
def test_bad_arguments_never_reach_the_server(server, asked, fault):
    before = server.messages
    assert fault in results(server.tools, asked)[0]
    assert server.messages == before


def test_a_python_value_is_checked_as_its_json():
    schema = {"type": "object", "properties": {"paths": {"type": "array", "items": {"type": "string"}}}}
    assert check_by_schema(schema, {"paths": (Path("a"),)}) == ({"paths": ["a"]}, [])


def test_a_declined_call_never_reaches_the_server(server):
    before, guarded = server.messages, [server.tool("maths_add")]
    (result,) = results(server.tools, tool_call("maths_add", a=1), needs_approval=guarded, approve=lambda _: False)
    assert ("declined" in result, server.messages) == (True, before)


def test_a_failure_is_an_error_and_a_picture_is_named(server):
    refused, picture = results(server.tools, tool_call("refuse"), tool_call("picture"))
    assert refused.startswith("Error: ToolError:") and refused.endswith("Not today.")
    assert picture == "A cat.\n[A part that is not text was left out: image]"


def test_a_server_gets_only_the_variables_that_are_handed_to_it(server):
    assert [server.tool("setting")(name=name) for name in ("MY_KEY", "GIVEN")] == ["unset", "yes"]


def test_the_wire_can_be_read(server):
    server.tool("maths_add")(a=1, b=1)
    (asker, request), (answerer, reply) = server.messages[-2:]
    assert (asker, request["method"], request["params"]["name"]) == ("client", "tools/call", "maths.add")
    assert (answerer, reply["id"], reply["result"]["content"][0]["text"]) == ("server", request["id"], "2")


def test_it_works_inside_a_running_event_loop_and_reads_every_page():
    async def cell():
        with start_server(BY_HAND, "5", prefix="my_") as server:
            return [tool.name for tool in server.tools], int(server.tool("my_pid")())

    names, pid = asyncio.run(cell())
    assert (len(names), names[-1], psutil.pid_exists(pid)) == (8, "my_tool_4", False)


def test_a_server_lives_as_long_as_one_of_its_tools():
    tool = start_server(BY_HAND).tool("pid")
    pid = int(tool())
    del tool
    assert ends(pid)


def test_a_server_that_dies_says_so_from_then_on():
    server = start_server(BY_HAND)
    stopped = "Error: ServerError: The MCP server by_hand.py has stopped. See server.log, and start it again."
    assert results(server.tools, tool_call("die"), tool_call("pid")) == [stopped, stopped]
    assert server.log == "Out of luck."


def test_a_server_that_hangs_meets_the_agents_timeout_and_is_killed_at_the_end():
    with start_server(BY_HAND) as server:
        pid = int(server.tool("pid")())
        assert results(server.tools, tool_call("hang"), tool_timeout=0.1)[0].startswith("Error: no result after 0.1 s")
    assert not psutil.pid_exists(pid)


def test_python_ends_and_takes_a_hung_server_with_it():
    code = f"""from companion.mcp import *
server = start_server({str(BY_HAND)!r})
print(server.tool("pid")())
server._timeout = 0.1
server.tool("hang")()"""
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", timeout=120)
    assert done.stderr.strip().endswith("did not answer in time. The call may still take effect.")
    assert ends(int(done.stdout))


@pytest.mark.parametrize(
    ("source", "timeout", "message"),
    [
        ("import no_such_module", 30, "(?s)ended before it answered.*No module named 'no_such_module'"),
        ("", 30, r"calling its run\(\)"),
        ("import time; time.sleep(600)", 0.2, "did not answer in 0.2 s"),
    ],
)
def test_a_server_that_will_not_start_is_explained_and_gone(source, timeout, message, tmp_path):
    (file := tmp_path / "my server.py").write_text(source, encoding="utf-8")
    before = set(psutil.Process().children())
    with pytest.raises(ServerError, match=message):
        start_server(file, timeout=timeout)
    assert set(psutil.Process().children()) <= before


@pytest.mark.parametrize(
    ("program", "error", "message"),
    [
        ("no-such-program", ServerError, "no program called no-such-program"),
        ("no_such_file.py", SetupError, "no file no_such_file.py"),
        (f"{sys.executable} -m server", SetupError, '"-m", "server"'),
        (["python", "server.py"], SetupError, "as text"),
        ("https://example.invalid/mcp", SetupError, "address"),
    ],
)
def test_a_bad_command_is_explained(program, error, message):
    with pytest.raises(error, match=message):
        start_server(program)


@pytest.mark.parametrize(
    ("rule", "good", "bad"),
    [
        ({"type": "integer", "minimum": 1}, [1, 2.0], [0, 1.5, None, [1]]),
        ({"type": "number", "exclusiveMaximum": 1}, [0.5], [1, "low"]),
        ({"type": ["boolean", "null"]}, [False, None], [0, "no"]),
        ({"type": "string", "maxLength": 2}, ["ab"], ["abc", True]),
        ({"enum": [1, "a"]}, [1, "a"], [2, True]),
        ({"type": "array", "minItems": 1, "items": {"const": 1}}, [[1]], [[], [2], 1]),
        ({"anyOf": [{"type": "integer"}, {"$ref": "#/definitions/Seat"}]}, [1, {"row": 1}], [{}, "a", None]),
    ],
    ids=str,
)
def test_a_schema_alone_is_a_check(rule, good, bad):
    schema = {"properties": {"value": rule}, "definitions": {"Seat": {"type": "object", "required": ["row"]}}}
    assert [value for value in good + bad if not check_by_schema(schema, {"value": value})[1]] == good
