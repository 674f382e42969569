"""Chromium, and a JupyterLab that serves a copy of the lessons."""

import shutil

import pytest
from playwright.sync_api import sync_playwright

from companion.cli.notebooks import LESSONS
from tests.browser.jupyterlab import launch_chromium, serve


@pytest.fixture(scope="module")
def browser():
    with sync_playwright() as playwright:
        yield launch_chromium(playwright)


@pytest.fixture
def page(browser):
    with browser.new_context(viewport={"width": 1200, "height": 1000}) as context:
        yield context.new_page()


@pytest.fixture(scope="session")
def lab(tmp_path_factory):
    folder = shutil.copytree(LESSONS, tmp_path_factory.mktemp("course") / "lessons")
    with serve(folder, tmp_path_factory.mktemp("jupyter")) as server:
        yield server
