"""A real JupyterLab on loopback, and the things that a learner does in it."""

import json
import os
import secrets
import shutil
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import quote

from playwright.sync_api import Browser, Locator, Page, Playwright, expect

from companion.cli.my_lessons import JUPYTER_SETTINGS

PATIENCE = 60
"""Seconds. It tells a hang from a slow machine, and no more."""
SETTINGS = {
    "@jupyterlab/notebook-extension:tracker": {"windowingMode": "none"},  # Every cell is in the page.
    "@jupyterlab/docmanager-extension:plugin": {"autosave": False},
    "@jupyterlab/apputils-extension:themes": {"adaptive-theme": True},  # The browser chooses light or dark.
}
CONFIG = {
    "ServerApp": {"ip": "127.0.0.1", "port": 0, "allow_root": True},
    "LabApp": {"expose_app_in_browser": True, "extension_manager": "readonly"},
}


def launch_chromium(playwright: Playwright) -> Browser:
    """The program named by CHROMIUM, or one on PATH, or else the one from `playwright install chromium`."""
    on_path = filter(None, map(shutil.which, ("chromium", "chromium-browser", "google-chrome")))
    expect.set_options(timeout=PATIENCE * 1000)
    return playwright.chromium.launch(executable_path=os.environ.get("CHROMIUM") or next(on_path, None))


@dataclass
class Lab:
    folder: Path
    url: str
    token: str

    def arrive(self, page: Page) -> None:
        """Go to the address that the terminal shows."""
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{self.url}?token={self.token}")

    def open(self, page: Page, name: str) -> "Notebook":
        workspace = secrets.token_hex(4)  # A new one, so that no earlier notebook is open in it.
        page.set_default_timeout(PATIENCE * 1000)
        page.goto(f"{self.url}lab/workspaces/{workspace}/tree/{quote(name)}?token={self.token}")
        return Notebook(page)


@contextmanager
def serve(folder: Path, home: Path, as_a_learner: bool = False, **variables: str) -> Iterator[Lab]:
    """Serve the notebooks in `folder`, keeping all of Jupyter's own files in `home`.

    A learner's start is `companion lab`, which also copies and upgrades the lessons there.
    """
    (home / "config").mkdir(parents=True, exist_ok=True)
    (home / "config" / "jupyter_lab_config.json").write_text(json.dumps(CONFIG), encoding="utf-8")
    for plugin, values in SETTINGS.items():
        file = home / "settings" / f"{plugin.replace(':', '/')}.jupyterlab-settings"
        file.parent.mkdir(parents=True, exist_ok=True)
        file.write_text(json.dumps(values), encoding="utf-8")
    places = {
        "JUPYTER_CONFIG_DIR": "config",
        "JUPYTER_DATA_DIR": "data",
        "JUPYTER_RUNTIME_DIR": "runtime",
        "JUPYTERLAB_SETTINGS_DIR": "settings",
        "JUPYTERLAB_WORKSPACES_DIR": "workspaces",
        "IPYTHONDIR": "ipython",
    }
    env = os.environ | {name: str(home / place) for name, place in places.items()} | {"COMPANION_REPLAY_ONLY": "1"}
    env |= variables if as_a_learner else variables | {"JUPYTER_CONFIG_PATH": str(JUPYTER_SETTINGS)}
    command = [sys.executable, "-m", *(["companion", "lab", "."] if as_a_learner else ["jupyterlab"]), "--no-browser"]
    log = home / "server.log"
    with (
        log.open("wb") as output,
        subprocess.Popen(command, cwd=folder, env=env, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + PATIENCE
            while not list(home.glob("runtime/jpserver-*-open.html")):  # Written just after the server's details.
                assert server.poll() is None and time.monotonic() < deadline, log.read_text(encoding="utf-8")
                time.sleep(0.1)
            details = json.loads(next(home.glob("runtime/jpserver-*.json")).read_text(encoding="utf-8"))
            yield Lab(folder, details["url"], details["token"])
        finally:
            server.terminate()


class Notebook:
    def __init__(self, page: Page) -> None:
        self.page = page
        self.cells = page.locator(".jp-Notebook:visible .jp-Cell")
        self.errors = page.locator('.jp-OutputArea [data-mime-type="application/vnd.jupyter.stderr"]')
        page.wait_for_function(
            "window.jupyterapp?.shell.currentWidget?.sessionContext?.session?.kernel?.status === 'idle'"
        )
        page.evaluate("jupyterapp.restored.then(() => jupyterapp.shell.collapseLeft())")
        expect(page.locator("#jupyterlab-splash")).to_have_count(0)

    def command(self, name: str) -> None:
        """Do what a menu item does, and wait until it is done."""
        self.page.evaluate("name => jupyterapp.commands.execute(name).then(() => null)", name)

    def run_all(self) -> None:
        self.command("notebook:run-all-cells")
        expect(self.page.get_by_text("Loading widget...")).to_have_count(0)

    def cell(self, code: str) -> Locator:
        """The first code cell that holds `code`."""
        sources = self.page.evaluate(
            "jupyterapp.shell.currentWidget.content.widgets"
            ".map(cell => cell.model.type === 'code' ? cell.model.sharedModel.getSource() : '')"
        )
        found = [at for at, source in enumerate(sources) if code in source]
        assert found, f"No code cell holds {code}"
        cell = self.cells.nth(found[0])
        cell.scroll_into_view_if_needed()
        return cell

    def output(self, code: str) -> Locator:
        return self.cell(code).locator(".jp-OutputArea")

    def rewrite_and_run(self, cell: Locator, code: str) -> None:
        cell.locator(".cm-content").click()
        self.page.keyboard.press("ControlOrMeta+a")
        self.page.keyboard.insert_text(code)
        self.page.keyboard.press("Shift+Enter")
