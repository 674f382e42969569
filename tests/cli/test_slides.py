"""What a deck holds. tests/browser/test_slides.py shows that it fits the screen."""

import pytest
from bs4 import BeautifulSoup
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook, new_output

from companion.cli import main
from companion.cli.notebooks import WIDGET_VIEW, write_notebook

TRICK = '<img src="picture.png"><script>alert(1)</script> $5 and $6'


@pytest.fixture(scope="module")
def deck(tmp_path_factory):
    folder = tmp_path_factory.mktemp("leçon un")
    widget = {WIDGET_VIEW: {"model_id": "1"}, "text/html": "<b>static form</b>", "application/javascript": "alert(2)"}
    outputs = [new_output("stream", text=TRICK), new_output("display_data", {"text/plain": TRICK})]
    cells = [
        new_markdown_cell("# Tea & <cake>", metadata={"teacher_notes": "Welcome them."}),
        new_code_cell("the_setup_cell()", metadata={"tags": ["setup"]}),
        new_markdown_cell("## First", metadata={"teacher_notes": "Ask for a *guess*."}),
        new_code_cell("print(reply)", outputs=[*outputs, new_output("display_data", widget)]),
        new_markdown_cell("## Second", metadata={"slideshow": {"slide_type": "skip"}, "teacher_notes": "Gone."}),
        new_markdown_cell('[again](a.ipynb) and [next](b.ipynb). <span class="notebook-only">Click *it*.</span>'),
        new_markdown_cell("Passed over", metadata={"slideshow": {"slide_type": "skip"}}),
    ]
    write_notebook(new_notebook(cells=cells), folder / "a.ipynb")
    assert main(["slides", str(folder), str(folder)]) == 0
    return BeautifulSoup((folder / "a.html").read_text(encoding="utf-8"), "html.parser")


def test_each_section_starts_a_slide_and_has_its_own_notes(deck):
    sections = deck.select(".slides > section")
    notes = [[note.text.strip() for note in section.select("aside.notes")] for section in sections]
    assert notes == [["Welcome them."], ["Ask for a guess."], []]
    assert deck.title.text == "Tea & <cake>"


def test_the_setup_cell_and_skipped_cells_are_left_out(deck):
    text = deck.select_one(".slides").text
    assert "print(reply)" in text and "the_setup_cell" not in text and "Passed over" not in text
    assert "Click" not in text


def test_output_stays_text_and_a_widget_shows_its_static_form(deck):
    assert [output.text.strip() for output in deck.select(".jp-OutputArea-output")] == [TRICK, TRICK, "static form"]
    assert not deck.select(".slides img, .slides script")


def test_a_deck_refers_to_nothing_but_the_other_decks(deck):
    assert all(tag["src"].startswith("data:") for tag in deck.select("[src]"))
    assert [tag["href"] for tag in deck.select("[href]")] == ["a.html"]


def test_an_empty_notebook_is_named_and_a_page_of_ones_own_is_kept(tmp_path, capsys):
    write_notebook(new_notebook(), tmp_path / "empty.ipynb")
    assert main(["slides", str(tmp_path), str(tmp_path)]) == 2
    assert "empty.ipynb has no cells to show" in capsys.readouterr().err
    (tmp_path / "empty.html").write_bytes(b"mine")
    assert main(["slides", str(tmp_path), str(tmp_path)]) == 2
    assert "left alone" in capsys.readouterr().err


def test_a_picture_is_put_inside_the_deck_and_a_missing_one_is_named(tmp_path, capsys):
    (tmp_path / "my pic.png").write_bytes(b"picture")
    (tmp_path / ".env").write_bytes(b"secret")
    text = '![](my%20pic.png) <img src="my pic.png"> ![A cat](lost.png) ![](.env)'
    write_notebook(new_notebook(cells=[new_markdown_cell(text)]), tmp_path / "a.ipynb")
    assert main(["slides", str(tmp_path / "decks"), str(tmp_path / "a.ipynb")]) == 0
    deck = BeautifulSoup((tmp_path / "decks" / "a.html").read_bytes(), "html.parser")
    assert [picture["src"] for picture in deck.select("img")] == ["data:image/png;base64,cGljdHVyZQ=="] * 2
    assert "[A cat: lost.png]" in deck.text and "lost.png" in capsys.readouterr().out


def test_a_lesson_is_not_taken_for_the_folder(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    assert main(["slides", "00", "05", "10"]) == 2
    assert "the folder to write to comes first" in capsys.readouterr().err and not list(tmp_path.iterdir())


def test_a_deck_is_made_again_unless_it_was_edited(tmp_path):
    write_notebook(new_notebook(cells=[new_markdown_cell("# Téa\r\n")]), tmp_path / "a.ipynb")
    command, deck = ["slides", str(tmp_path), str(tmp_path)], tmp_path / "a.html"
    assert main(command) == main(command) == 0
    deck.write_bytes(edited := deck.read_bytes().replace("Téa".encode(), b"Mine"))
    assert (main(command), deck.read_bytes()) == (1, edited)
