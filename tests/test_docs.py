"""The manual's examples run, and its links lead somewhere."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]
PAGES = {page: page.read_text(encoding="utf-8") for page in [*ROOT.glob("*.md"), *(ROOT / "docs").glob("*.md")]}
EXAMPLES = {page: re.findall(r"^```python\n(.*?)^```", text, re.DOTALL | re.MULTILINE) for page, text in PAGES.items()}


@pytest.mark.parametrize("page", sorted(page for page in PAGES if EXAMPLES[page]), ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    namespace = {"__name__": "example"}
    for example in EXAMPLES[page]:
        exec(compile(example, page.name, "exec"), namespace)


@pytest.mark.parametrize("page", sorted(PAGES), ids=lambda page: page.name)
def test_the_links_lead_somewhere(page):
    links = re.findall(r"\]\((?!https?://|#)([^)#]+)(?:#[^)]*)?\)(?!`)", PAGES[page])  # But not a quoted one.
    assert [link for link in links if not (page.parent / link).exists()] == []


def test_the_readme_lists_every_page_and_lesson():
    listed = [*(ROOT / "docs").glob("*.md"), *(ROOT / "notebooks").glob("*.ipynb")]
    assert [path.name for path in listed if f"{path.parent.name}/{path.name}" not in PAGES[ROOT / "README.md"]] == []
