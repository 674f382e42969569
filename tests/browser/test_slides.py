"""The decks in a browser, opened from a file as a teacher would."""

import re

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
# The letters of the file as it was written, and of the slides that were cut from it. A fold's content may move.
LETTERS = """html => [new DOMParser().parseFromString(html, "text/html"), document].map(source => {
    const slides = source.querySelector(".slides").cloneNode(true);
    const added = "aside, header, thead, .repeated, .unfolded > h3, [style*='height:1px']";
    slides.querySelectorAll(added).forEach(part => part.remove());
    return [...slides.textContent.replace(/\\s/g, "")].sort().join("");
})"""
# Press one key to the end of the deck. Returns how many folds there are, and any text that never came into view.
CLICK_THROUGH = """keyCode => {
    const texts = document.createTreeWalker(document.querySelector(".slides"), NodeFilter.SHOW_TEXT);
    const unseen = new Set();
    for (let text; (text = texts.nextNode()); ) {
        if (text.data.trim() && !text.parentElement.closest("aside, svg")) unseen.add(text);
    }
    const range = new Range();
    for (let place; place !== (place = JSON.stringify(Reveal.getIndices())); Reveal.triggerKey(keyCode)) {
        const slide = Reveal.getCurrentSlide(), box = slide.querySelector("main").getBoundingClientRect();
        for (const text of unseen) {
            if (!slide.contains(text) || !text.parentElement.checkVisibility({visibilityProperty: true})) continue;
            range.selectNode(text);
            if (range.getBoundingClientRect().bottom <= box.bottom + 2) unseen.delete(text);
        }
    }
    return [document.querySelectorAll("details").length, [...unseen].map(text => text.data)];
}"""
# Slides that end on a heading, are all but empty, or had to shrink too far to read.
UNTIDY = """() => Reveal.getSlides().flatMap(slide => {
    const {h, v} = Reveal.getIndices(slide);
    Reveal.slide(h, v, 99);
    const main = slide.querySelector("main"), where = slide.querySelector("header").lastChild.textContent;
    const used = main.lastElementChild.getBoundingClientRect().bottom - main.getBoundingClientRect().top;
    let stranded = main.lastElementChild.matches("h1, h2, h3");
    for (let last = main.lastElementChild; last && where.includes("continues"); last = last.lastElementChild) {
        stranded ||= /^(Turn \\d+|Stop:|Reply) /.test(last.textContent) && !last.querySelector("pre");
    }
    const faults = {stranded, empty: used < 100, small: (main.style.getPropertyValue("--zoom") || 1) < 0.72};
    return Object.keys(faults).filter(fault => faults[fault]).map(fault => `${where}: ${fault}`);
})"""
WITHOUT_A_NOTE = """() => Reveal.getSlides().filter(slide => !slide.querySelector("aside.notes").textContent.trim())
    .map(slide => `Add teacher_notes to a cell on slide ${slide.querySelector("header").lastChild.textContent}.`)"""
PROSE = "[...document.querySelectorAll('main > :not(.jp-InputArea-editor), aside')].map(part => part.textContent)"
ORDERS = r"Shift\+Enter|\b([Cc]lick|[Dd]rag)\b|\bsliders?\b|\bbuttons\b|Run (this|the) cell|as far as this cell"
SPACE, PAGE_DOWN, RIGHT = 32, 34, 39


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
        assert len(faults) > 1 and not list(filter(None, faults))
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


@pytest.mark.parametrize("name", [*NAMES, "awkward"])
def test_a_clicker_shows_every_word_and_opens_every_fold(page, decks, name):
    page.set_viewport_size({"width": 1280, "height": 720})
    open_deck(page, decks / f"{name}.html")
    key = (SPACE, PAGE_DOWN, RIGHT)[len(name) % 3]
    folds, unseen = page.evaluate(CLICK_THROUGH, key)
    assert unseen == [] and (folds > 0 or name not in ("10_adapting", "awkward"))


@pytest.mark.parametrize("name", NAMES)
def test_a_deck_is_tidy_and_speaks_to_a_room(page, decks, name):
    page.set_viewport_size({"width": 1280, "height": 720})
    open_deck(page, decks / f"{name}.html")
    assert page.evaluate(UNTIDY) == []
    assert page.evaluate(WITHOUT_A_NOTE) == []
    assert [text for text in page.evaluate(PROSE) if re.search(ORDERS, text)] == []
    notes = [cell.metadata.get("teacher_notes") for cell in read_notebook(LESSONS / f"{name}.ipynb").cells]
    shown = page.locator("aside.notes > *").all_text_contents()
    assert len(set(shown)) == len(shown) >= len(list(filter(None, notes))) - 2  # A skipped cell's are left out.


def test_a_note_is_on_its_own_cells_slide_and_no_other(page, tmp_path):
    cells = [v4.new_markdown_cell("## One section")]
    for number in range(6):
        output = v4.new_output("stream", text=f"result {number}\n" * 14)
        cells.append(v4.new_code_cell("x", outputs=[output], metadata={"teacher_notes": f"note {number}"}))
    write_notebook(v4.new_notebook(cells=cells), tmp_path / "a.ipynb")
    assert main(["slides", str(tmp_path), str(tmp_path)]) == 0
    open_deck(page, tmp_path / "a.html")
    slides = page.locator("section > section").all_text_contents()
    assert len(slides) > 2
    assert all({*re.findall(r"result (\d)", slide)} == {*re.findall(r"note (\d)", slide)} for slide in slides)


def speaker_view(page):
    with page.expect_popup() as opened:
        page.keyboard.press("s")
    preview = opened.value.frame_locator("#current-slide iframe")
    expect(on_show(preview, "h1")).to_be_visible()
    page.wait_for_timeout(1_000)  # A new preview reports its place to the deck half a second after it starts.
    return opened.value, preview


def on_show(window, selector):
    return window.locator(f".present > .present {selector}")


def go_to(target):
    target.evaluate("""target => {
        const {h, v} = Reveal.getIndices(target.closest("section"));
        Reveal.slide(h, v, Number(target.closest(".fragment")?.dataset.fragmentIndex ?? -1));
    }""")


@pytest.mark.parametrize(("fold", "content"), [("details:has(> .folded)", ".folded"), ("[data-fold]", ".unfolded")])
def test_a_fold_that_the_speaker_opens_is_open_for_the_class(page, decks, fold, content):
    open_deck(page, decks / "10_adapting.html")
    _, preview = speaker_view(page)
    go_to(page.locator(fold).first)
    expect(on_show(page, content).first).to_be_hidden()
    on_show(preview, f"{fold} > summary").first.click()
    expect(on_show(page, content).first).to_be_visible()


@pytest.mark.parametrize("where", ["class", "speaker"])
def test_the_speaker_view_follows_next(page, decks, where):
    open_deck(page, decks / "03_loop.html")
    speaker, preview = speaker_view(page)
    link = "a[href='04_termination.html']"
    go_to(page.locator(link).last)
    expect(on_show(preview, link)).to_be_visible()
    on_show(page if where == "class" else preview, link).click()
    for window in (page, preview):
        expect(on_show(window, "h1")).to_contain_text("04")
    expect(speaker.frame_locator("#upcoming-slide iframe").locator("h1")).to_contain_text("04")
    notes = read_notebook(LESSONS / "04_termination.ipynb").cells[0].metadata.teacher_notes
    expect(speaker.locator(".speaker-controls-notes")).to_contain_text(re.sub("[`*]", "", notes)[:30])
    page.wait_for_timeout(1_000)
    go_to(page.locator("h2").first)
    expect(on_show(preview, "h2")).to_have_text(page.locator("h2").first.text_content())
