"""The real lessons in real JupyterLab, as a learner uses them."""

import re

import pytest
from playwright.sync_api import expect

from companion.exercises.exercise import find

pytestmark = pytest.mark.browser


def run_lesson(lab, page, number):
    notebook = lab.open(page, next(lab.folder.glob(f"{number}_*.ipynb")).name)
    notebook.run_all()
    expect(notebook.errors).to_have_count(0)
    return notebook


def test_play_the_loop_and_solve_an_exercise(lab, page):
    notebook = run_lesson(lab, page, "03")
    player = notebook.output("play(run")
    expect(player).to_contain_text(re.compile(r"Turn 1 of \d+: perceive recorded from"))
    play_or_pause = player.get_by_role("button").first
    play_or_pause.click()
    expect(player).to_contain_text("Sent again: 2 messages")
    play_or_pause.click()
    expect(player).to_contain_text("New in this turn")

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
