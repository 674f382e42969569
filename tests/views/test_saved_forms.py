"""What the views leave in a saved notebook."""

import subprocess
import sys

from companion.cli.notebooks import write_notebook
from tests.views.gallery import WIDGETS, gallery


def test_every_view_has_a_static_form_that_strict_nbval_compares(tmp_path):
    notebook = gallery(tmp_path)
    for cell in notebook.cells[1 : 1 + len(WIDGETS)]:
        (output,) = cell.outputs
        assert set(output.data) == {"text/plain", "text/html"}
    image, spoken = notebook.cells[-1].outputs
    assert "four phases" in image.metadata["image/png"]["alt"] and "four phases" in spoken.data["text/html"]

    player = notebook.cells[1].outputs[0].data
    player["text/html"] = player["text/html"].replace("perceive", "deceive")
    write_notebook(notebook, tmp_path / "gallery.ipynb")
    command = [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-q", "--tb=no", "gallery.ipynb"]
    report = subprocess.run(command, cwd=tmp_path, capture_output=True).stdout.decode("utf-8", "replace")
    assert "FAILED gallery.ipynb::Cell 1" in report and f"1 failed, {len(notebook.cells) - 1} passed" in report
