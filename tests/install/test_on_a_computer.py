"""Each way to install the course on a computer of one's own, tried from nothing."""

import json
import os
import shutil
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import pytest

from companion.cli.notebooks import read_notebook
from tests.install.machines import FIRST_RUN, ROOT, download, micromamba, new_python, python_in, run, snapshot
from tests.install.own_question import assert_a_changed_question_gets_a_live_answer

pytestmark = pytest.mark.install
FIRST = "00_start_here.ipynb"
LESSONS = sorted(path.name for path in (ROOT / "notebooks").glob("*.ipynb"))


@contextmanager
def jupyterlab(*command, cwd, home):
    """Run a command that starts JupyterLab, and give a way to fetch its pages."""
    env = os.environ | {"JUPYTER_RUNTIME_DIR": str(home), "JUPYTERLAB_WORKSPACES_DIR": str(home)}
    with subprocess.Popen([*command, "--no-browser"], cwd=cwd, env=env) as process:
        deadline = time.monotonic() + 300
        while not list(home.glob("jpserver-*-open.html")):  # Written just after the server's details.
            if process.poll() is not None or time.monotonic() > deadline:
                process.kill()
                pytest.fail("JupyterLab did not start.")
            time.sleep(0.2)
        server = json.loads(next(home.glob("jpserver-*.json")).read_text(encoding="utf-8"))

        def fetch(path, method="GET"):
            request = Request(
                server["url"] + path, headers={"Authorization": f"token {server['token']}"}, method=method
            )
            return build_opener(ProxyHandler({})).open(request, timeout=120)

        try:
            yield fetch
        finally:
            fetch("api/shutdown", "POST").close()
    assert process.returncode == 0


def assert_opens(first_page, *command, cwd, home):
    with jupyterlab(*command, cwd=cwd, home=home) as fetch:
        with fetch("") as page:
            assert page.url.partition("?")[0].endswith(f"/lab/tree/{first_page}")
        with fetch("api/contents") as listing:
            assert (
                sorted(item["name"] for item in json.load(listing)["content"] if item["type"] == "notebook") == LESSONS
            )


def assert_answers_from(python, folder, cwd):
    module, _, answer = run(python, "-c", FIRST_RUN, cwd=cwd).partition("__init__.py")
    assert Path(module).resolve().is_relative_to(folder.resolve())
    assert "13.05" in answer


def test_start_from_a_zip_with_crlf_spaces_and_accents_after_an_interrupted_install(tmp_path, weights):
    place = tmp_path / "Mes Téléchargements Á"
    shutil.unpack_archive(download(tmp_path / "course.zip", top="first agent-main/", crlf=True), place)
    course = place / "first agent-main"
    env, start = course / ".venv-course", [sys.executable, course / "start.py"]

    offline = os.environ | {"PIP_NO_INDEX": "1"}
    failed = subprocess.run(start, cwd=tmp_path, env=offline, capture_output=True, encoding="utf-8", errors="replace")
    assert failed.returncode == 1 and "run the same command again" in failed.stderr
    assert python_in(env).exists()

    chosen = ["notebooks/00_start_here.ipynb", "notebooks/08_tools.ipynb", "tests/cli/test_lab.py"]
    first = run(*start, "test", *chosen, cwd=tmp_path)
    assert "Installing the course" in first and " passed" in first.splitlines()[-1]
    assert all(path.read_bytes().isascii() for path in env.glob("[Ll]ib/**/site-packages/*.pth"))
    assert_answers_from(python_in(env), course / "companion", tmp_path)

    assert "Installing" not in run(*start, "--copy-only", cwd=tmp_path, PIP_NO_INDEX="1")
    mine = course / "my-lessons" / FIRST
    work = mine.read_bytes().replace(b"agent", b"AGENT")
    mine.write_bytes(work)
    assert_opens("Home.md", *start, cwd=tmp_path, home=tmp_path / "jupyter")
    assert mine.read_bytes() == work

    def run_all(path, **settings):
        command = [python_in(env), "-m", "nbconvert", "--to=notebook", "--execute", "--allow-errors", "--inplace", path]
        run(*command, cwd=tmp_path, **settings)
        return read_notebook(path)

    assert_a_changed_question_gets_a_live_answer(course / "my-lessons" / "03_loop.ipynb", run_all, weights, tmp_path)


def test_a_built_wheel_and_a_git_address_work_outside_the_checkout(tmp_path, repository):
    env = tmp_path / "env"
    python = new_python(env)
    pip = [python, "-m", "pip", "install", "--no-compile", "--constraint", ROOT / "constraints.txt"]
    run(sys.executable, "-m", "build", "--outdir", tmp_path / "dist", repository, cwd=tmp_path)
    run(*pip, *tmp_path.glob("dist/*.whl"), cwd=tmp_path)
    [package] = env.glob("[Ll]ib/**/site-packages/companion")
    before = snapshot(package)

    assert_answers_from(python, package, tmp_path)
    command = python.with_name("companion")
    assert_opens(FIRST, command, "lab", cwd=tmp_path, home=tmp_path / "one")
    assert_opens(FIRST, python, "-m", "companion", "lab", "elsewhere", cwd=tmp_path, home=tmp_path / "two")
    for export, suffix in (("slides", ".html"), ("colab", ".ipynb")):
        run(command, export, export, "00", cwd=tmp_path)
        run(sys.executable, "-m", "companion", export, tmp_path / "from checkout", "00", cwd=repository)
        name = Path(FIRST).with_suffix(suffix)
        assert (tmp_path / export / name).read_bytes() == (tmp_path / "from checkout" / name).read_bytes()
    assert snapshot(package) == before

    run(python, "-m", "pip", "uninstall", "--yes", "first-agent-companion", cwd=tmp_path)
    assert not (package / "__init__.py").exists()
    run(*pip, f"git+{repository.as_uri()}", cwd=tmp_path)
    assert_answers_from(python, package, tmp_path)


def test_the_conda_environment_runs_a_lesson(tmp_path, repository):
    env = tmp_path / "env"
    micromamba("create", "--yes", "--prefix", env, "--file", "environment.yml", cwd=repository)
    inside = ["run", "--prefix", env]
    micromamba(*inside, "companion", "lab", "--copy-only", cwd=tmp_path)
    assert "ok   Local model" in micromamba(*inside, "companion", "doctor", "local", cwd=tmp_path)
    shutil.copy(repository / "notebooks" / "03_loop.ipynb", tmp_path)
    report = micromamba(*inside, "pytest", "--nbval", "--nbval-current-env", "03_loop.ipynb", cwd=tmp_path)
    assert "Python 3.13" in report and " passed" in report.strip().splitlines()[-1]
