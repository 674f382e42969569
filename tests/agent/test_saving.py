import json
import random
from dataclasses import dataclass
from pathlib import Path

import pytest

from companion import Run, SetupError, run_agent, run_react_agent, run_tool_agent, tool_call
from companion.views import play
from tests.support.clients import script
from tests.support.server import KEY, says

FORMAT_1 = Path(__file__).parent / "run-format-1.json"


def look(page: str):
    return f"The long text of {page}."


def delegate(task: str):
    return run_react_agent(task, [look], **script('Action: look("b")\nObservation: x', "Answer: Seen é.")).answer


def summarised(messages):
    return messages if len(messages) < 5 else [*messages[:2], {"role": "user", "content": "A summary."}, *messages[-2:]]


@pytest.fixture
def run():
    lines = [tool_call("look", page="a"), tool_call("delegate", task="Help."), "", tool_call("nope"), "It is finished."]
    options = {"context": summarised, "price": (1, 4), "system_prompt": "Be very brief."}
    return run_tool_agent("The whole task.", [look, delegate], **script(*lines), **options)


@pytest.fixture
def path(tmp_path):
    return tmp_path / "runs" / "one.json"


def test_a_loaded_run_displays_plays_and_continues_like_a_fresh_one(run, path):
    run.save(str(path))
    loaded = Run.load(path)
    assert loaded == run
    assert [step.request for step in loaded.steps] == [step.request for step in run.steps]
    assert (repr(loaded), loaded._repr_html_(), repr(play(loaded))) == (repr(run), run._repr_html_(), repr(play(run)))
    one, other = (run_tool_agent("More.", [look], **script("Yes."), history=given) for given in (run, loaded))
    assert one == other


def test_each_message_is_stored_once(run, path):
    run.save(path)
    once = ["The whole task.", "Be very brief.", "The long text of a.", "A summary.", "It is finished."]
    assert [path.read_text(encoding="utf-8").count(text) for text in once] == [1] * len(once)


def test_format_1_opens_whole():
    run = Run.load(FORMAT_1)
    assert (run.answer, len(run.steps), run.calls[1].runs[0].answer) == ("It is finished.", 5, "Seen é.")
    assert run.steps[-1].request[2] == {"role": "user", "content": "A summary."}


def test_a_typed_value_comes_back_plain_or_as_its_type(path):
    @dataclass
    class Point:
        x: int

    run_agent("Go.", **script('FINAL_ANSWER: {"x": 1}'), answer_type=Point).save(path)
    assert (Run.load(path).value, Run.load(path, Point).value) == ({"x": 1}, Point(1))
    with pytest.raises(SetupError, match="does not fit"):
        Run.load(path, int)


def test_no_key_is_saved(live, path):
    _, to = live([says("FINAL_ANSWER: {KEY}")])
    run_agent(f"Say {KEY}.", **to, system_prompt=KEY, nudge=KEY, history=[{"role": "user", "content": KEY}]).save(path)
    assert KEY not in path.read_text(encoding="utf-8")


def test_a_file_as_windows_saves_it_opens(run, path):
    run.save(path)
    path.write_bytes(path.read_text(encoding="utf-8").replace("\n", "\r\n").encode("utf-8-sig"))
    assert Run.load(path) == run


@pytest.mark.parametrize(
    ("content", "message"),
    [
        *[
            (content, "damaged")
            for content in (b"", b"[]", b"\xff", b'{"format": 1}', b"[" * 100_000, b'{"format": "1"}')
        ],
        (b'{"format": 2}', "newer version"),
        (None, "cannot be opened"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_file_that_cannot_be_read_gets_a_short_error(tmp_path, content, message):
    if content is not None:
        (tmp_path / "run.json").write_bytes(content)
    with pytest.raises(SetupError, match=message):
        Run.load(tmp_path / "run.json")


def test_damage_anywhere_is_refused_or_harmless(path):
    def places(value):
        for key in value if isinstance(value, dict) else range(len(value)) if isinstance(value, list) else ():
            yield value, key
            yield from places(value[key])

    chance, refused = random.Random(1), 0
    path.parent.mkdir()
    for _ in range(300):
        saved = json.loads(FORMAT_1.read_bytes())
        holder, key = chance.choice(list(places(saved["run"])))
        holder[key] = chance.choice([None, -1, 999, "x", [], {}, [1]])
        path.write_text(json.dumps(saved), encoding="utf-8")
        try:
            run = Run.load(path)
        except SetupError:
            refused += 1
        else:
            assert repr(run) and run._repr_html_() and all(step.request is not None for step in run.steps)
    assert refused > 100


def test_a_failed_save_leaves_the_old_file_whole(run, path, monkeypatch):
    def full_disk(file, content):
        file.write_text("half", encoding="utf-8")
        raise OSError(28, "No space left on device")

    run.save(path)
    monkeypatch.setattr(Path, "write_bytes", full_disk)
    with pytest.raises(SetupError, match="No space"):
        run_agent("Other.", **script("FINAL_ANSWER: 1")).save(path)
    assert (Run.load(path), list(path.parent.iterdir())) == (run, [path])
