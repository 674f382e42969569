import ast
import subprocess
import sys
from pathlib import Path

import pytest

import companion

PACKAGE = Path(companion.__file__).parent
NOTEBOOK_SIDE = ("IPython", "ipywidgets", "matplotlib", "companion.views", "companion.exercises", "companion.cli")


def imported_by(folder):
    for path in (PACKAGE / folder).glob("*.py"):
        for node in ast.walk(ast.parse(path.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                start = f"{node.module}." if isinstance(node, ast.ImportFrom) else ""
                yield from (start + name.name for name in node.names)


@pytest.mark.parametrize(("folder", "also"), [("agent", ()), ("models", ("companion.agent",))])
def test_imports_point_one_way(folder, also):
    back = {name for name in imported_by(folder) if name.startswith(NOTEBOOK_SIDE + also)}
    assert back <= {"companion.views.trace.trace_html"}  # Imported only when a notebook displays a run.


def test_only_the_code_that_sends_a_request_knows_of_models():
    users = [path.name for path in (PACKAGE / "agent").glob("*.py") if b"companion.models" in path.read_bytes()]
    assert users == ["model.py"]


def test_a_recorded_run_loads_nothing_heavy():
    code = """import companion, sys
print(companion.run_agent("What is 15% of 87?", show=False).answer)
print(sorted({"IPython", "ipywidgets", "matplotlib", "genai_prices"} & sys.modules.keys()))"""
    shown = subprocess.run([sys.executable, "-c", code], capture_output=True, encoding="utf-8", check=True).stdout
    assert "13.05" in shown
    assert shown.splitlines()[-1] == "[]"
