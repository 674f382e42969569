"""The decks in a browser, opened from a file as a teacher would."""

import pytest
from nbformat import v4
from playwright.sync_api import expect

from companion.cli import main
from companion.cli.notebooks import LESSONS, notebooks_in, read_notebook, write_notebook
from tests.views.gallery import gallery

pytestmark = pytest.mark.browser
NAMES = [lesson.stem for lesson in notebooks_in(LESSONS)]

# For each slide, with every step shown: the pixels that are outside its own box, or outside the screen.
OVERFLOW = """() => Reveal.getSlides().map(slide => {
    const {h, v} = Reveal.getIndices(slide);
    Reveal.slide(h, v, 99);
    const main = slide.querySelector("main"), box = main.getBoundingClientRect();
    if (!box.height || !main.childElementCount) return `slide ${h + 1}.${(v ?? 0) + 1} is empty`;
    const inside = [main.scrollHeight - main.clientHeight, main.scrollWidth - main.clientWidth];
    const over = Math.max(...inside, -box.top, -box.left, box.bottom - innerHeight, box.right - innerWidth);
    return over > 0 ? `slide ${h + 1}.${(v ?? 0) + 1} is ${over} px over` : "";
})"""
# The letters of the file as it was written, and of the slides that were cut from it. Table headings may repeat.
LETTERS = """html => [new DOMParser().parseFromString(html, "text/html"), document].map(source => {
    const slides = source.querySelector(".slides").cloneNode(true);
    slides.querySelectorAll("aside, header, thead, [style*='height:1px']").forEach(part => part.remove());
    return slides.textContent.replace(/\\s/g, "");
})"""


@pytest.fixture(scope="module")
def decks(tmp_path_factory):
    """Every lesson, and one notebook of every view and of things that are far too big."""
    folder = tmp_path_factory.mktemp("mes diapositives é")
    awkward = gallery(folder)
    long_outputs = [v4.new_output("stream", text="line\n" * 200), v4.new_output("stream", text="x" * 9000)]
    awkward.cells += [
        v4.new_code_cell("value = 1\n" * 70, outputs=long_outputs),
        v4.new_markdown_cell("## Long\n\n" + "word " * 900 + "\n\n" + "1. item\n" * 40),
        v4.new_markdown_cell("| a | b |\n| - | - |\n" + "| 1 | 2 |\n" * 50),
    ]
    write_notebook(awkward, folder / "awkward.ipynb")
    assert main(["slides", str(folder), *NAMES, str(folder / "awkward.ipynb")]) == 0
    return folder


def open_deck(page, path):
    page.goto(path.as_uri())
    page.wait_for_function("Reveal.isReady()")


@pytest.mark.parametrize("name", [*NAMES, "awkward"])
def test_every_slide_fits_and_nothing_is_lost_or_fetched(page, decks, name):
    path, fetched, errors = decks / f"{name}.html", [], []
    page.on("request", lambda request: fetched.append(request.url))
    page.on("pageerror", errors.append)
    for width, height in ((1024, 768), (1920, 1080)):
        page.set_viewport_size({"width": width, "height": height})
        page.goto("about:blank")
        open_deck(page, path)
        faults = page.evaluate(OVERFLOW)
        assert len(faults) > 5 and not list(filter(None, faults))
    written, shown = page.evaluate(LETTERS, path.read_text(encoding="utf-8"))
    assert shown == written
    assert not errors and {url.partition(":")[0] for url in fetched} <= {"file", "data"}
    assert len({url for url in fetched if url.startswith("file:")}) == 1


def test_a_result_waits_for_a_key_press(page, decks):
    open_deck(page, decks / "03_loop.html")
    result = page.locator(".jp-OutputArea-output.fragment").first
    result.evaluate("""result => {
        const {h, v} = Reveal.getIndices(result.closest("section"));
        Reveal.slide(h, v, result.dataset.fragmentIndex - 1);
    }""")
    expect(result).to_be_hidden()
    page.keyboard.press("Space")
    expect(result).to_be_visible()


def test_the_speaker_view_shows_the_notes_of_the_section(page, decks):
    cells = read_notebook(LESSONS / "03_loop.ipynb").cells
    section = next(cell for cell in cells if cell.source.startswith("## "))
    open_deck(page, decks / "03_loop.html")
    page.locator(".page h2").first.evaluate("title => Reveal.slide(Reveal.getIndices(title.closest('section')).h)")
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    opening = section.metadata.teacher_notes.replace("`", "").replace("*", "")[:30]
    expect(opened.value.locator(".speaker-controls-notes")).to_contain_text(opening)
