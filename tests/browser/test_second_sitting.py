"""Coming back tomorrow, and going live, in the JupyterLab that `companion lab` starts."""

import re

import pytest
from playwright.sync_api import expect

from companion.exercises.exercise import find
from tests.browser.jupyterlab import Notebook, serve

pytestmark = pytest.mark.browser


def shown_page(page):
    return page.locator(".jp-MarkdownViewer:visible")


def test_run_save_restart_and_reopen(page, tmp_path):
    (mine := tmp_path / "my-lessons").mkdir()
    with serve(mine, tmp_path / "today", as_a_learner=True) as lab:
        lab.arrive(page)
        first = Notebook(page)
        expect(first.cells.first).to_contain_text("Start here")
        expect(first.output('diagram("cycle")').locator("img")).to_be_visible()
        expect(first.output("run_agent(")).to_be_empty()
        expect(page.get_by_text("Jupyter news")).to_have_count(0)

        notebook = lab.open(page, "03_loop.ipynb")
        notebook.run_all()
        notebook.rewrite_and_run(notebook.cell('check("3.1"'), find("3.1").solution_cell)
        expect(notebook.output('check("3.1"')).to_contain_text("✓ Right")
        notebook.command("docmanager:save")
        expect(notebook.output("play(").get_by_role("button", name="Next")).to_be_visible()

    with serve(mine, tmp_path / "today", as_a_learner=True) as lab:
        lab.arrive(page)
        expect(shown_page(page).get_by_role("row", name="The loop")).to_contain_text("✓ 3.1")
        shown_page(page).get_by_role("link", name="Carry on").click()
        notebook = Notebook(page)
        expect(notebook.cells.get_by_role("heading", name="Exercise 3.2")).to_be_in_viewport()
        expect(notebook.output("play(")).to_contain_text(re.compile(r"Turn \d+ of"))
        expect(notebook.output("predict(")).to_contain_text("open the answer")
        expect(notebook.cells.locator(".jupyter-widgets")).to_have_count(0)

        exercise = notebook.cell('check("3.2"')
        notebook.rewrite_and_run(exercise, find("3.2").solution_cell)
        expect(exercise).to_contain_text("Python does not know `check` yet")
        exercise.locator(".cm-content").click()
        notebook.command("notebook:run-all-above")
        notebook.rewrite_and_run(exercise, find("3.2").solution_cell)
        expect(exercise).to_contain_text("✓ Right")

        notebook.command("docmanager:save")
        notebook.command("application:close-all")
        page.evaluate("jupyterapp.commands.execute('docmanager:open', {path: 'Home.md'}).then(() => null)")
        expect(shown_page(page).get_by_role("row", name="The loop")).to_contain_text("✓ 3.1, 3.2")


@pytest.fixture(scope="module")
def live_lab(tmp_path_factory):
    """Keys may be asked for here. No test sends a request."""
    folders = tmp_path_factory.mktemp("mine"), tmp_path_factory.mktemp("jupyter")
    with serve(*folders, as_a_learner=True, COMPANION_REPLAY_ONLY="0") as lab:
        yield lab


def test_the_manual_opens_from_a_lesson_and_from_an_error(live_lab, page):
    notebook = live_lab.open(page, "00_start_here.ipynb")
    cell = notebook.cell("run_agent(")
    notebook.rewrite_and_run(cell, "import companion\ncompanion.run_agent('A question that nobody has recorded')")
    cell.locator(".jp-RenderedMarkdown").get_by_role("link").first.click()
    expect(shown_page(page).get_by_role("heading").first).to_be_visible()

    notebook = live_lab.open(page, "00_start_here.ipynb")
    notebook.cells.locator('a[href*="docs/going-live.md"]').first.click()
    expect(shown_page(page).get_by_role("heading").first).to_contain_text("Going live")
    expect(shown_page(page).locator("mjx-container")).to_have_count(0)


def test_a_key_is_asked_for_unseen_and_can_be_kept_in_a_dotenv_file(live_lab, page):
    key, code = "made-up-key-0123456789", "import companion\nlen(companion.find_key('PRACTICE_API_KEY'))"
    notebook = live_lab.open(page, "01_prompt.ipynb")
    cell = notebook.cell("connect(")
    notebook.rewrite_and_run(cell, code)
    expect(cell).to_contain_text("Paste your PRACTICE_API_KEY")
    cell.locator("input[type=password]").fill(key)
    page.keyboard.press("Enter")
    expect(cell.locator(".jp-OutputArea-executeResult")).to_contain_text(str(len(key)))
    notebook.command("docmanager:save")
    saved = (live_lab.folder / "01_prompt.ipynb").read_text(encoding="utf-8")
    assert "PRACTICE_API_KEY" in saved and key not in saved + page.content()

    page.evaluate(
        """async line => {
            const files = jupyterapp.serviceManager.contents, made = await files.newUntitled({type: 'file'})
            await files.rename(made.path, '.env')
            await files.save('.env', {type: 'file', format: 'text', content: line})
        }""",
        f"PRACTICE_API_KEY={key}-longer",
    )
    notebook.rewrite_and_run(cell, code)
    expect(cell.locator(".jp-OutputArea-executeResult")).to_contain_text(str(len(f"{key}-longer")))
