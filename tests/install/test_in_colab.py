"""Each way into Colab, in a Python with Colab's versions and no checkout. Colab itself is not run."""

import json
import os
import sys
import tomllib
from functools import partial
from pathlib import Path
from zipfile import ZipFile

import pytest
from jupyter_client.kernelspec import KernelSpecManager
from jupyter_client.manager import AsyncKernelManager
from nbclient import NotebookClient
from nbclient.exceptions import CellExecutionError

from companion.cli.exports import is_setup
from companion.cli.notebooks import LESSONS, notebooks_in, read_notebook
from tests.install.machines import ROOT, download, micromamba, python_in, run
from tests.install.own_question import assert_a_changed_question_gets_a_live_answer

pytestmark = pytest.mark.install
HERE = Path(__file__).parent
FIRST = LESSONS / "00_start_here.ipynb"


class Runtime:
    """A new Colab runtime: Colab's packages, an empty folder, and nothing of the course."""

    def __init__(self, image, place):
        run(image, "-m", "venv", "--system-site-packages", "--without-pip", place / "env", cwd=place)
        self.python, self.kernels, self.content = python_in(place / "env"), place / "kernels", place / "content"
        self.content.mkdir()
        (self.kernels / "colab").mkdir(parents=True)
        start = "import google.colab, ipykernel.kernelapp as app; app.launch_new_instance()"
        kernel = {"argv": [str(self.python), "-c", start, "-f", "{connection_file}"], "display_name": "Colab"}
        (self.kernels / "colab" / "kernel.json").write_text(json.dumps(kernel), encoding="utf-8")
        self.at_start = self.packages()

    def packages(self):
        listed = run(self.python, "-m", "pip", "list", "--format=json", cwd=self.content)
        return {package["name"].lower(): package["version"] for package in json.loads(listed)}

    def run_all(self, path, upload="", allow_errors=False, **settings):
        specs = KernelSpecManager(kernel_dirs=[str(self.kernels)])
        manager = AsyncKernelManager(kernel_name="colab", kernel_spec_manager=specs)
        client = NotebookClient(read_notebook(path), km=manager, timeout=900, startup_timeout=300)
        client.owns_km, client.allow_errors = True, allow_errors
        env = os.environ | {"PYTHONPATH": str(HERE / "stand_in"), "UPLOAD": str(upload)} | settings
        return client.execute(cwd=str(self.content), env=env)

    def assert_only_added_to(self):
        now = self.packages()
        assert now.items() >= self.at_start.items()
        assert "first-agent-companion" in now.keys() - self.at_start.keys()
        assert "jupyterlab" not in now


@pytest.fixture(scope="module")
def image(tmp_path_factory):
    env = tmp_path_factory.mktemp("colab") / "env"
    micromamba("create", "--yes", "--prefix", env, "--channel", "conda-forge", "python=3.13", "pip", cwd=HERE)
    run(python_in(env), "-m", "pip", "install", "--requirement", "colab_pins.txt", cwd=HERE)
    return python_in(env)


@pytest.fixture
def runtime(image, tmp_path):
    return Runtime(image, tmp_path)


def pictures(notebook):
    return sum("image/png" in output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", []))


def said_by_setup(notebook):
    [setup] = filter(is_setup, notebook.cells)
    return "".join(output.text for output in setup.outputs)


def test_every_edition_runs_alone_and_shows_its_figures(runtime, tmp_path):
    run(sys.executable, "-m", "companion", "colab", "editions", cwd=tmp_path)
    lessons = notebooks_in(LESSONS)
    finished = [runtime.run_all(tmp_path / "editions" / lesson.name) for lesson in lessons]
    assert said_by_setup(finished[0]).endswith("Ready.\n") and not said_by_setup(finished[1])
    assert [pictures(notebook) for notebook in finished] == [pictures(read_notebook(lesson)) for lesson in lessons]
    assert any(map(pictures, finished))
    runtime.assert_only_added_to()


def test_in_an_edition_a_changed_question_gets_a_live_answer(runtime, weights, tmp_path):
    run(sys.executable, "-m", "companion", "colab", "editions", "03", cwd=tmp_path)
    [edition] = notebooks_in(tmp_path / "editions")
    assert_a_changed_question_gets_a_live_answer(
        edition, partial(runtime.run_all, allow_errors=True), weights, tmp_path
    )
    runtime.assert_only_added_to()


def test_an_edition_installs_from_a_repository(runtime, repository, tmp_path):
    export = [sys.executable, "-m", "companion", "colab", "editions", "00", "--repo"]
    run(*export, f"{repository.as_uri()}@no-such-branch", cwd=tmp_path)
    with pytest.raises(CellExecutionError, match="(?s)SystemExit.*could not be fetched.*no-such-branch not found"):
        runtime.run_all(tmp_path / "editions" / FIRST.name)
    run(*export, repository.as_uri(), cwd=tmp_path)
    assert said_by_setup(runtime.run_all(tmp_path / "editions" / FIRST.name)).endswith("Ready.\n")
    runtime.assert_only_added_to()


def test_a_wrong_or_cancelled_upload_is_explained_and_the_right_one_then_works(runtime, tmp_path):
    with ZipFile(tmp_path / "photos.zip", "w") as photos:
        photos.writestr("cat.txt", "a cat")
    for upload in ("", FIRST, tmp_path / "photos.zip"):
        with pytest.raises(CellExecutionError) as stopped:
            runtime.run_all(FIRST, upload)
        assert stopped.value.ename == "SystemExit" and "choose the course's ZIP" in stopped.value.evalue
    assert runtime.packages() == runtime.at_start
    assert said_by_setup(runtime.run_all(FIRST, download(tmp_path / "flat.zip", crlf=True))).endswith("Ready.\n")
    runtime.assert_only_added_to()


def test_a_github_download_installs_and_every_lesson_and_unit_test_passes(image, runtime, tmp_path, capsys):
    upload = download(tmp_path / "course-main (1).zip", top="course-main/")
    assert said_by_setup(runtime.run_all(FIRST, upload)).endswith("Ready.\n")
    runtime.assert_only_added_to()

    project = tomllib.loads((ROOT / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    run(runtime.python, "-m", "pip", "install", *project["optional-dependencies"]["test"], cwd=tmp_path)
    runtime.assert_only_added_to()
    settings = {
        "JUPYTER_PATH": str(image.parents[1] / "share" / "jupyter"),  # Jupyter does not look below the runtime's layer.
        "PYDEVD_DISABLE_FILE_VALIDATION": "1",  # Or else this ipykernel's debugger prints a warning on import.
    }
    pytest_there = [runtime.python, "-m", "pytest", "--quiet", "--numprocesses=2", "--tb=short", "--disable-warnings"]
    summary = run(*pytest_there, cwd=ROOT, **settings).splitlines()[-1]
    assert " passed" in summary
    with capsys.disabled():
        print(f"\nOn Colab's versions: {summary}")
