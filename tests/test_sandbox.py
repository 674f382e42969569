import contextlib
import datetime
import subprocess
import sys

import psutil
import pytest

from companion import SetupError, run_tool_agent, tool_call
from companion.sandbox import NOTHING_PRINTED, CodeError, Sandbox
from tests.support.clients import script

DOUBLED = "x = [1]\nfor _ in range(60): x = [x, x]\n"


@pytest.fixture(autouse=True)
def no_process_is_left():
    yield
    workers = [child for child in psutil.Process().children() if _is_a_worker(child)]
    assert psutil.wait_procs(workers, timeout=20)[1] == []


def _is_a_worker(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.name().startswith("monty") and process.status() != psutil.STATUS_ZOMBIE


def failure(code, **options):
    with pytest.raises(CodeError) as raised:
        Sandbox(**options).run(code)
    return str(raised.value)


@pytest.mark.parametrize(
    ("code", "printed"),
    [
        ("print(1)\nprint(2)", "1\n2"),
        ("print(1)\n(1 +\n 1)  # the last line counts", "1\n2"),
        ("é = 'ü'; é * 2", "üü"),
        ("a = 1\r\na, 2\r\n", "(1, 2)"),
        ("```python\nprint('```')\n```", "```"),
        ("x = 1", ""),
        ("", ""),
    ],
)
def test_a_run_gives_what_was_printed_and_the_last_value(code, printed):
    assert Sandbox().run(code) == printed


def test_each_run_gets_a_fresh_copy():
    rows = [{"day": datetime.date(2027, 3, 15)}]
    sandbox = Sandbox({"rows": rows})
    assert sandbox.run("kept = rows.pop()\nkept['day'].day") == "15"
    assert (sandbox.run("len(rows)"), len(rows)) == ("1", 1)
    with pytest.raises(CodeError, match="NameError"):
        sandbox.run("kept")


def test_an_error_names_its_line_and_what_came_before():
    said = failure("print('so far')\ndef f():\n    return {}['price']\nf()")
    assert said == "KeyError: 'price'\nin line 3: return {}['price']\nBefore that, it printed:\nso far"
    assert failure("x = (").startswith("SyntaxError")


def test_no_file_variable_or_module_of_ours_is_in_reach(tmp_path, monkeypatch):
    (mine := tmp_path / "mine.txt").write_text("private", encoding="utf-8")
    monkeypatch.setenv("MY_SETTING", "private")
    assert failure(f"open({mine.as_posix()!r}).read()").startswith("PermissionError")
    assert "private" not in failure("import os\nos.environ['MY_SETTING']")
    assert all(failure(f"import {name}").startswith("ModuleNotFound") for name in ("socket", "subprocess", "companion"))


def test_a_folder_that_is_handed_in_can_only_be_read(tmp_path):
    (shared := tmp_path / "shared").mkdir()
    (shared / "notes.txt").write_text("shared", encoding="utf-8")
    (tmp_path / "mine.txt").write_text("private", encoding="utf-8")
    assert (
        Sandbox(folder=shared).run("import os\nos.listdir(), open('notes.txt').read()") == "(['notes.txt'], 'shared')"
    )
    for code in ("open('../mine.txt').read()", "open('notes.txt', 'w').write('x')"):
        assert failure(code, folder=shared).startswith("PermissionError")
    assert (shared / "notes.txt").read_text(encoding="utf-8") == "shared"


@pytest.mark.parametrize(
    "code",
    ["while True: print(1)", "import time\ntime.sleep(600)", "try:\n  while True: pass\nexcept BaseException: pass"],
)
def test_time_is_limited(code):
    assert failure(code, seconds=0.1) == "The code was stopped at its time limit of 0.1 s."


@pytest.mark.parametrize(
    "code", ["'a' * 10**10", "10**10**10", "x = []\nwhile True: x.append('a' * 99999)", DOUBLED + "x"]
)
def test_memory_is_limited(code):
    assert failure(code, megabytes=2, seconds=60) == "The code was stopped at its memory limit of 2 MB."


def test_output_is_limited():
    assert Sandbox(characters=3).run("print('abcdef')") == "abc\n[Cut: 3 of 7 characters. Print less.]"


def test_a_function_that_is_handed_in_has_its_arguments_checked():
    def double(n: int):
        return n * 2

    assert Sandbox(functions=[double]).run("double('2') + double(n=1)") == "6"
    assert "n has a wrong value" in failure("double('two')", functions=[double])
    assert "too many arguments" in failure("double(1, 2)", functions=[double])
    assert "100,000 values" in failure(DOUBLED + "double(x)", functions=[double])


def test_a_function_may_be_async():
    async def triple(n: int) -> int:
        return 3 * n

    assert Sandbox(functions=[triple]).run("triple(2) + 1") == "7"


def test_the_tool_tells_the_model_the_shape_and_not_the_data():
    tool = Sandbox({"people": [{"name": "Ada", "age": 36}]}).tool
    assert "people, which holds the real data: a list of dicts with the keys name (str), age (int)" in tool.description
    assert "Ada" not in tool.description
    asked = [tool_call("run_python", code=code) for code in ("people[0]['age']", "age = 1", "1 / 0")]
    run = run_tool_agent("Go.", [tool], **script(asked, "Done."))
    assert [call.result.splitlines()[0] for call in run.calls] == [
        "36",
        NOTHING_PRINTED,
        "Error: CodeError: ZeroDivisionError: division by zero",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"variables": [1]}, "map names"),
        ({"variables": {"my orders": 1}}, "map names"),
        ({"variables": {"x": object()}}, "cannot be copied"),
        ({"seconds": 0}, "seconds must be"),
        ({"megabytes": None}, "megabytes must be"),
        ({"folder": "no such folder"}, "no folder"),
    ],
)
def test_a_bad_sandbox_is_refused_before_a_model_is_asked(options, message):
    with pytest.raises(SetupError, match=message):
        _ = Sandbox(**options).tool


def test_a_set_prints_the_same_in_every_process():
    code = "from companion.sandbox import Sandbox; print(Sandbox().run('set(\"abcdefgh\")'))"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True).stdout
    assert printed.strip() == Sandbox().run('set("abcdefgh")')
