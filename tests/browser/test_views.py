"""Every view in real JupyterLab: saved and live, light and dark, and with the keyboard alone."""

import io

import pytest
from PIL import Image, ImageStat
from playwright.sync_api import expect

from companion.cli.notebooks import read_notebook, write_notebook
from tests.views.gallery import gallery
from tests.views.helpers import AWKWARD

pytestmark = pytest.mark.browser
WITH_AWKWARD_TEXT = ["run_tool_agent(", "play(", "be_the_model(", "compare(", "ask(", "table("]


@pytest.fixture(scope="module")
def saved(lab):
    write_notebook(gallery(lab.folder), lab.folder / "gallery.ipynb")
    return "gallery.ipynb"


@pytest.fixture(scope="module")
def live(lab, browser, saved):
    write_notebook(read_notebook(lab.folder / saved), lab.folder / "live.ipynb")
    with browser.new_context(viewport={"width": 1200, "height": 1000}) as context:
        notebook = lab.open(context.new_page(), "live.ipynb")
        notebook.run_all()
        yield notebook


def assert_text_stays_text(notebook):
    for code in WITH_AWKWARD_TEXT:
        expect(notebook.output(code)).to_contain_text(AWKWARD)
        expect(notebook.output(code).locator("img, mjx-container")).to_have_count(0)


def tab_to(notebook, output, target):
    """Reach a control with the Tab key alone, from the start of its output."""
    output.locator(".jp-OutputArea-output").first.evaluate("start => { start.tabIndex = -1; start.focus() }")
    for _ in range(15):
        notebook.page.keyboard.press("Tab")
        if target.evaluate("control => control === document.activeElement"):
            return notebook.page.keyboard
    pytest.fail(f"Tab does not reach {target}")


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_saved_views_survive_the_sanitiser_and_follow_the_theme(lab, page, saved, theme):
    page.emulate_media(color_scheme=theme)
    notebook = lab.open(page, saved)
    assert page.evaluate("jupyterapp.shell.currentWidget.content.widgets[1].model.trusted") is False
    assert_text_stays_text(notebook)
    expect(notebook.output("play(").get_by_text("● think")).to_have_css("border-top-color", "rgb(59, 130, 214)")
    expect(notebook.output("diagram(").locator("img")).to_be_visible()
    assert "four phases" in notebook.output("diagram(").aria_snapshot()

    question = notebook.output("ask(")
    expect(question.get_by_text("Because of this.")).to_be_hidden()
    question.get_by_text("open the answer").click()
    expect(question.get_by_text("Because of this.")).to_be_visible()

    words = notebook.output("run_tool_agent(").locator("pre").first
    shades = ImageStat.Stat(Image.open(io.BytesIO(words.screenshot())).convert("L"))
    darkest, lightest = shades.extrema[0]
    assert lightest - darkest > 150 and (shades.median[0] < 128) == (theme == "dark")


def test_live_views_keep_text_as_text(live):
    expect(live.errors).to_have_count(0)
    assert_text_stays_text(live)


def test_the_player_works_from_the_keyboard(live):
    player = live.output("play(")
    tab_to(live, player, player.get_by_role("button", name="Next")).press("Space")
    expect(player).to_contain_text("Turn 1 of 2: think")
    live.page.keyboard.press("Enter")
    expect(player).to_contain_text("Turn 1 of 2: act")
    tab_to(live, player, player.get_by_role("button", name="Play")).press("Space")
    expect(player).to_contain_text("Stop: answered")
    tab_to(live, player, player.get_by_role("slider")).press("ArrowLeft")
    expect(player).to_contain_text("Turn 2 of 2: act")


def test_the_guard_lab_works_from_the_keyboard(live):
    guards = live.output("guard_lab(")
    expect(guards).to_contain_text("would go on billing")
    tab_to(live, guards, guards.get_by_role("slider").last).press("ArrowLeft")
    expect(guards).to_contain_text("Stop: stuck 6 turns")


def test_the_playground_works_from_the_keyboard(live):
    playground = live.output("parser_playground(")
    keyboard = tab_to(live, playground, playground.get_by_role("textbox"))
    keyboard.press("ControlOrMeta+a")
    keyboard.type("Final answer: <i>$5 and $6</i>")
    expect(playground).to_contain_text("'<i>$5 and $6</i>'")
    playground.get_by_role("button", name="Bold").click()
    expect(playground).to_contain_text("'** 13.05'")


def test_being_the_model_works_from_the_keyboard(live):
    game = live.output("be_the_model(")
    keyboard = tab_to(live, game, game.get_by_role("textbox"))
    keyboard.type('Action: echo("ping")')
    keyboard.press("Tab")
    keyboard.press("Space")
    expect(game).to_contain_text("Observation: ping")
    game.get_by_role("textbox").fill('Action: echo("twice")')
    game.get_by_role("button", name="Send as the model").dblclick()
    expect(game).to_contain_text("Turn 3")
    expect(game.get_by_text("Observation: twice")).to_have_count(1)
    expect(game).not_to_contain_text("not sent")


def test_comparing_and_predicting_work_from_the_keyboard(live):
    pair, question = live.output("compare("), live.output("ask(")
    pair.get_by_text("Read its 2 turns").click()
    tab_to(live, pair, pair.get_by_role("button", name="plain").last).press("Space")
    expect(pair).to_contain_text("Just text")
    expect(pair.locator("details[open]")).to_have_count(1)
    tab_to(live, pair, pair.get_by_role("button", name="Show why")).press("Space")
    expect(pair).to_contain_text("That is why.")
    tab_to(live, question, question.get_by_role("button", name="B")).press("Space")
    expect(question).to_contain_text("Because of this.")
