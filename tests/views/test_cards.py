"""The trace, the other cards and the table."""

import inspect
import subprocess
import sys

import pytest

from companion import SetupError, scripted, show, show_source, views
from companion.agent.loop import Loop
from tests.views.helpers import AWKWARD, Page, marker_run, tool_run


def test_the_trace_shows_each_turn_the_stop_the_tokens_and_the_origin():
    run = tool_run()
    for form in (Page(run._repr_html_()).text, repr(run)):
        for part in ("Turn 1", 'echo(words="hello")', "Turn 2", "It said hello", "Stop: answered", "scripted"):
            assert part in form
        assert f"{run.tokens:,} tokens" in form


def test_a_run_with_no_answer_says_why():
    assert "no answerThere was no answer after 2 turns." in Page(marker_run(["a", "b"])._repr_html_()).text


def test_a_long_trace_keeps_both_ends_and_the_text_form_keeps_all():
    run = marker_run([f"step {number}." for number in range(1, 46)])
    page = Page(run._repr_html_()).text
    assert "step 20." in page and "5 more" in page and "step 26." in page
    assert "step 23." not in page and "step 23." in repr(run)


def test_a_huge_reply_is_shortened_and_says_so():
    html = marker_run(["x" * 1_000_000])._repr_html_()
    assert len(html) < 20_000 and "994,000 more characters" in html


def test_a_response_shows_its_origin():
    client, model = scripted(["Hello"])
    card = show(client.chat.completions.create(model=model, messages=[{"role": "user", "content": "Hi"}]))
    for form in (Page(card.html).text, repr(card)):
        assert "scripted, not from a model" in form and "Hello" in form


def test_control_characters_and_half_characters_are_dropped():
    card = show([{"role": "user", "content": "a\x1b[31m\ud83db"}])
    for form in (card.html, repr(card)):
        assert b"a[31m?b" in form.encode("utf-8")


@pytest.mark.parametrize("thing", [Loop, inspect.getmodule(Loop), marker_run, inspect.getmodule(show_source)])
def test_source_is_shown_whole_and_unchanged(thing):
    assert Page(show_source(thing).html).text.endswith(inspect.getsource(thing).rstrip())


def test_a_table_is_aligned_and_takes_rows_with_different_keys():
    card = views.table([{"name": "loop", "rate": 1 / 3}, {"name": "two\nlines", "rate": 12.5, "more": True}])
    assert repr(card).splitlines() == [
        "name         rate  more",
        "---------  ------  ----",
        "loop       0.3333",
        "two lines    12.5  True",
    ]


def test_a_table_keeps_text_as_text():
    page = Page(views.table([{AWKWARD: AWKWARD}]).html)
    assert page.text == AWKWARD * 2 and not page.tags & {"img", "b"}


def test_an_empty_table_and_a_long_one_say_what_they_are():
    assert repr(views.table([])) == "(no rows)"
    long = views.table({"n": number} for number in range(250))
    assert "50 more rows" in long.html and repr(long).endswith("249")


@pytest.mark.parametrize(
    "mistake",
    [lambda: show(3), lambda: show_source(len), lambda: views.table({"a": 1}), lambda: views.table(None)],
)
def test_the_wrong_kind_of_thing_gets_a_clear_error(mistake):
    with pytest.raises(SetupError):
        mistake()


def test_heavy_libraries_are_not_loaded_until_a_view_needs_them():
    code = (
        "import sys, companion; from companion.views import Question, diagram, plot_tokens, table;"
        "print([name for name in ('ipywidgets', 'matplotlib', 'IPython') if name in sys.modules])"
    )
    assert subprocess.run([sys.executable, "-c", code], capture_output=True, check=True).stdout.strip() == b"[]"


def test_every_public_name_loads_and_a_misspelt_one_lists_them():
    assert all(callable(getattr(views, name)) for name in views.__all__)
    with pytest.raises(AttributeError, match="guard_lab"):
        _ = views.guardlab
