"""The real lessons in real JupyterLab, as a learner uses them."""

import re

import pytest
from playwright.sync_api import expect

from companion.exercises.exercise import find

pytestmark = pytest.mark.browser
FAULTS_OF_LAYOUT = """panel => [...panel.querySelectorAll('pre, button, .widget-readout')].filter(part => {
    const box = part.getBoundingClientRect(), isSqueezed = part.tagName == 'PRE' && box.width < 150 && box.height > 60
    return box.width && (box.right > panel.getBoundingClientRect().right + 1 || isSqueezed)
}).map(part => part.textContent)"""


def run_lesson(lab, page, number):
    notebook = lab.open(page, next(lab.folder.glob(f"{number}_*.ipynb")).name)
    notebook.run_all()
    expect(notebook.errors).to_have_count(0)
    return notebook


def test_play_the_loop_and_solve_an_exercise(lab, page):
    notebook = run_lesson(lab, page, "03")
    player = notebook.output("play(run")
    expect(player).to_contain_text(re.compile(r"Turn 1 of \d+: perceive recorded from"))
    player.get_by_role("button", name="Play").click()
    expect(player).to_contain_text("Sent again: 2 messages")
    player.get_by_role("button", name="Pause").click()
    expect(player.get_by_role("button")).to_have_text(["Play", "Back", "Next"])

    exercise = notebook.cell('check("3.1"')
    verdict = exercise.locator(".jp-OutputArea")
    expect(verdict).to_contain_text("To do")
    notebook.rewrite_and_run(exercise, find("3.1").solution_cell)
    expect(verdict).to_contain_text("✓ Right")


def test_drag_a_slider_in_the_guard_lab(lab, page):
    guards = run_lesson(lab, page, "05").output("guard_lab(")
    expect(guards).to_contain_text("The recording ends here. A live model would go on billing.")
    expect(guards).to_contain_text("Replies: recorded from")
    guards.get_by_role("slider").first.drag_to(guards.get_by_text("Turn cap", exact=True))
    expect(guards).to_contain_text("Stop: max_turns 1 turn")
    expect(guards).not_to_contain_text("billing")


def test_type_numbers_in_the_guard_lab(lab, page):
    guards = run_lesson(lab, page, "05").output("guard_lab(")
    _, budget, threshold = guards.locator(".widget-readout").all()
    for box, typed, result in [(threshold, "0.45", "Stop: stuck"), (budget, "333", "its budget is 333")]:
        box.fill(typed)
        box.press("Enter")
        expect(guards).to_contain_text(result)
        expect(box).to_have_text(typed)


@pytest.mark.parametrize("number", ["03", "05", "10"])
def test_nothing_is_cut_off_or_squeezed_in_a_narrow_window(lab, page, number):
    page.set_viewport_size({"width": 800, "height": 1000})
    notebook = run_lesson(lab, page, number)
    panels = notebook.cells.locator(".jp-OutputArea-output > .jupyter-widgets")
    expect(panels.first).to_be_attached()
    for panel in panels.all():
        panel.scroll_into_view_if_needed()
        panel.evaluate("panel => panel.querySelectorAll('details').forEach(fold => fold.open = true)")
        assert panel.evaluate(FAULTS_OF_LAYOUT) == []
