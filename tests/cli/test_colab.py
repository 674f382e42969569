import ast
import base64
import io
import lzma
import re
from zipfile import ZipFile

import nbformat
import pytest
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from companion import colab_setup
from companion.cli import main
from companion.cli.exports import is_setup
from companion.cli.notebooks import LESSONS, notebooks_in, read_notebook, write_notebook
from companion.models.recordings import SHIPPED, Recordings

LINKS = "[next](b.ipynb), [keys](../docs/going-live.md#keys), [web](https://example.com), `tools[name](city)`"
GITHUB = "https://github.com/OWNER/NAME"


@pytest.fixture(autouse=True)
def lessons(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "mine").mkdir()
    for name in "ab":
        cells = [new_markdown_cell(LINKS), new_code_cell("import companion")]
        write_notebook(new_notebook(cells=cells), tmp_path / "mine" / f"{name}.ipynb")


def export(folder, *words):
    assert main(["colab", str(folder), *words]) == 0
    editions = [read_notebook(path) for path in notebooks_in(folder)]
    for edition in editions:
        nbformat.validate(edition)
    return editions


def packed_in(edition):
    [setup] = filter(is_setup, edition.cells)
    packed = re.search(r'packed = "(.*)"', setup.source)[1]
    return ZipFile(io.BytesIO(lzma.decompress(base64.b64decode(packed))))


def add_own_recordings(folder):
    (folder / "recordings").mkdir()
    (folder / "recordings" / "hello-0123456789abcdef.json").write_bytes(b"{}")
    (folder / "recordings" / ".env").write_bytes(b"KEY=secret")


def test_an_edition_is_its_lesson_with_the_course_packed_into_the_setup_cell(tmp_path, capsys):
    editions = export(tmp_path / "out")
    for edition, lesson in zip(editions, map(read_notebook, notebooks_in(LESSONS)), strict=True):
        setup, *code = [cell for cell in edition.cells if cell.cell_type == "code"]
        assert is_setup(setup) and setup.metadata.cellView == "form"
        assert code == [cell for cell in lesson.cells if cell.cell_type == "code" and not is_setup(cell)]
    names = set(packed_in(editions[0]).namelist())
    assert names >= {f"companion/recordings/{name}" for name in Recordings(SHIPPED).names()} | {"pyproject.toml"}
    assert f"[1/{len(editions)}]" in capsys.readouterr().out


def test_lessons_with_their_own_recordings_carry_those_and_nothing_beside_them(tmp_path):
    add_own_recordings(tmp_path / "mine")
    names = packed_in(export(tmp_path / "out", "mine")[0]).namelist()
    assert [name for name in names if "/recordings/" in name] == ["companion/recordings/hello-0123456789abcdef.json"]


@pytest.mark.parametrize("words", [[], ["--repo", GITHUB]])
def test_every_setup_cell_does_nothing_where_the_course_is_installed(tmp_path, capfd, words):
    notebooks = [*export(tmp_path / "out", "mine", *words), *map(read_notebook, notebooks_in(LESSONS))]
    capfd.readouterr()
    for notebook in notebooks:
        [setup] = filter(is_setup, notebook.cells)
        exec(setup.source, {})
    assert capfd.readouterr() == ("", "")


def test_outside_colab_a_lesson_without_the_course_says_what_to_do(monkeypatch):
    [source] = {cell.source for path in notebooks_in(LESSONS) for cell in read_notebook(path).cells if is_setup(cell)}
    monkeypatch.setattr("importlib.util.find_spec", lambda name: None)
    with pytest.raises(SystemExit, match="python start.py"):
        exec(source, {})


def test_links_to_files_become_names_where_they_would_lead_nowhere(tmp_path):
    edition, _ = export(tmp_path / "out", "mine", "--repo", "https://example.com/owner/name.git")
    expected = "next (`b.ipynb`), keys (`docs/going-live.md`), [web](https://example.com), `tools[name](city)`"
    assert edition.cells[0].source == expected


@pytest.mark.parametrize(
    ("address", "branch"),
    [(GITHUB, "main"), (f"{GITHUB}/", "main"), (f"git+{GITHUB}.git", "main"), (f"{GITHUB}@spring", "spring")],
)
def test_on_github_the_badge_and_links_lead_to_where_the_editions_will_be(tmp_path, address, branch):
    (tmp_path / ".git").mkdir()
    edition, _ = export(tmp_path / "for class" / "colab", "mine", "--repo", address)
    badge, text, setup, _ = (cell.source for cell in edition.cells)
    folder = f"https://colab.research.google.com/github/OWNER/NAME/blob/{branch}/for%20class/colab"
    assert badge.startswith("[![Open in Colab]") and badge.endswith(f"({folder}/a.ipynb)")
    assert text.startswith(f"[next]({folder}/b.ipynb), [keys]({GITHUB}/blob/{branch}/docs/going-live.md#keys)")
    assert ("--branch=spring" in setup) == (branch == "spring") and "packed" not in setup


def test_an_address_stays_text_in_the_cell(tmp_path):
    address = "https://example.com/o'\"{x}$y\\"
    edition, _ = export(tmp_path / "out", "mine", "--repo", address)
    assert address in [getattr(node, "value", None) for node in ast.walk(ast.parse(edition.cells[1].source))]


@pytest.mark.parametrize(
    ("address", "cause"),
    [
        ("https://me:secret@example.com/a/b", "user name or token"),
        ("git@github.com:OWNER/NAME.git", "that Colab can clone"),
        ("OWNER/NAME", "that Colab can clone"),
        ("", "that Colab can clone"),
        (f"{GITHUB}/tree/main", "not a repository's own address"),
    ],
)
def test_an_address_that_cannot_work_is_refused(tmp_path, capsys, address, cause):
    assert main(["colab", "out", "mine", "--repo", address]) == 2
    message = capsys.readouterr().err
    assert cause in message and "secret" not in message and not (tmp_path / "out").exists()


def test_a_repository_is_refused_for_lessons_with_their_own_recordings(tmp_path, capsys):
    add_own_recordings(tmp_path / "mine")
    assert main(["colab", "out", "mine", "--repo", GITHUB]) == 2
    assert "would leave behind" in capsys.readouterr().err


def test_it_replaces_its_own_editions_but_never_a_lesson(tmp_path, capsys):
    assert export(tmp_path / "out", "mine", "--repo", GITHUB) == export(tmp_path / "out", "mine", "--repo", GITHUB)
    before = (tmp_path / "mine" / "a.ipynb").read_bytes()
    assert main(["colab", "mine", "mine"]) == 2
    assert "left alone" in capsys.readouterr().err and (tmp_path / "mine" / "a.ipynb").read_bytes() == before


@pytest.mark.parametrize(
    "edit",
    [
        lambda edition: edition.cells.append(new_markdown_cell("Due on Friday.")),
        lambda edition: edition.cells[-1].update(source="import companion  # Mine."),
        lambda edition: edition.cells[-1].outputs.append(nbformat.v4.new_output("stream", text="A live reply")),
        lambda edition: edition.metadata.update(accelerator="GPU"),
        lambda edition: edition.metadata.update(companion_colab_edition=True),  # An old one, which cannot tell.
    ],
)
def test_an_edited_edition_is_kept_and_the_others_are_written(tmp_path, capsys, edit):
    edition, _ = export(tmp_path / "out", "mine", "--repo", GITHUB)
    edit(edition)
    write_notebook(edition, mine := tmp_path / "out" / "a.ipynb")
    before = mine.read_bytes()
    assert main(["colab", "out", "mine", "--repo", f"{GITHUB}@spring"]) == 1
    assert "a.ipynb may hold your own changes" in capsys.readouterr().out and mine.read_bytes() == before
    assert b"spring" in (tmp_path / "out" / "b.ipynb").read_bytes()


def test_an_edition_of_a_real_lesson_is_still_replaced_after_git_changed_its_line_ends(tmp_path):
    export(tmp_path / "out", "03", "--repo", GITHUB)
    [path] = notebooks_in(tmp_path / "out")
    path.write_bytes(path.read_bytes().replace(b"\n", b"\r\n"))
    export(tmp_path / "out", "03", "--repo", f"{GITHUB}@spring")


@pytest.mark.parametrize("command", ["colab", "slides"])
@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["out", "nowhere"], "nowhere"),
        (["mine/a.ipynb", "mine"], "the folder to write to comes first"),
        (["out", "mine", "a.ipynb"], "would both become"),
        (["out", "a.ipynb"], "not a readable notebook"),
    ],
)
def test_a_bad_path_is_named(tmp_path, capsys, command, words, cause):
    (tmp_path / "a.ipynb").write_bytes(b"{")
    assert main([command, *words]) == 2
    assert cause in capsys.readouterr().err


def test_the_installer_asks_only_for_what_is_missing_and_never_for_an_upgrade(capsys):
    needs = ["jupyterlab>=4", "OpenAI>=2", "python_dotenv>=1.2", "rapidfuzz>=3", "other; os_name == 'none'"]
    assert colab_setup.missing_from({"openai": "2.54", "python-dotenv": "1.1"}, needs) == ["rapidfuzz>=3"]
    assert "1.1 is here, and is left as it is" in capsys.readouterr().out


@pytest.mark.parametrize(("damage", "cause"), [(b"sound", "only a part of the course"), (b"wrong", "damaged")])
def test_the_installer_explains_a_partial_or_damaged_zip(damage, cause):
    archive = io.BytesIO()
    with ZipFile(archive, "w") as course:
        course.writestr("companion/colab_setup.py", "sound")
    with pytest.raises(SystemExit, match=cause):
        colab_setup.install(ZipFile(io.BytesIO(archive.getvalue().replace(b"sound", damage))))
