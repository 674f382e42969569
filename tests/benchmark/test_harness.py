"""The benchmark must not flatter anyone. Run these with `pytest tests/benchmark`; they need no framework."""

import pytest

from tests.benchmark import loops, report
from tests.benchmark.__main__ import SECTIONS
from tests.benchmark.contenders import BARE, KEY, OURS
from tests.benchmark.faults import verdict
from tests.benchmark.processes import Broken, Worker
from tests.benchmark.scripts import ScriptedServer, adding
from tests.support.server import call, calls, says

NO_ANSWER, FIVE = {"answer": None}, {"answer": "5"}


@pytest.mark.parametrize(
    ("expect", "ending", "requests", "wanted"),
    [
        (NO_ANSWER, {"stop": "IndexError"}, [b""], "ok (IndexError)"),
        (NO_ANSWER, {"answer": "The"}, [b""], "returns `'The'`"),
        (NO_ANSWER, {"answer": None}, [b""], "returns `None`"),
        (NO_ANSWER | {"requests": 1}, {"stop": "Limit"}, [b""] * 3, "3 requests (Limit)"),
        (NO_ANSWER | {"max_requests": 3}, {"stop": "stuck"}, [b""] * 3, "ok (stuck)"),
        (NO_ANSWER | {"max_requests": 3}, {"stop": "Cap"}, [b""] * 4, "4 requests (Cap)"),
        (NO_ANSWER | {"reason_has": "busy"}, {"stop": "E", "details": "400"}, [b""], "cause lost (E)"),
        (NO_ANSWER, {"stop": "E", "reason": f"Wrong key: {KEY}"}, [b""], "key in the error (E)"),
        (FIVE, {"answer": "5"}, [b""], "ok"),
        (FIVE, {"answer": ""}, [b""], "returns `''`"),
        (FIVE, {"stop": "OSError"}, [b""], "stops (OSError)"),
        (FIVE | {"ran": [["now"]]}, {"answer": "5"}, [b""], "tool not run as asked"),
        (FIVE | {"sent": "sig"}, {"answer": "5"}, [b"sig", b""], "drops `sig`"),
        (FIVE | {"max_seconds": 3}, {"answer": "5", "seconds": 5}, [b""], "takes 5 s"),
        (FIVE | {"max_request_bytes": 9}, {"answer": "5"}, [b"x" * 500_000], "sends 0.5 MB"),
    ],
)
def test_a_verdict_says_what_happened(expect, ending, requests, wanted):
    assert verdict(expect, {"seconds": 0, "ran": []} | ending, requests) == wanted


@pytest.mark.parametrize("name", [OURS, BARE])
def test_only_a_run_that_does_all_the_work_is_timed(name, monkeypatch):
    monkeypatch.delenv("COMPANION_REPLAY_ONLY")
    with Worker(name) as worker:
        assert loops.run(worker, adding(3), "add", checked=True)["ran"] == [["add", 2, 0], ["add", 2, 1]]
        with pytest.raises(Broken, match="did not follow the script"):
            loops.run(worker, [says("Too soon."), *adding(3)], "add")


def test_a_run_that_outlasts_our_patience_is_ended_and_the_next_still_runs():
    with Worker(BARE) as worker:
        with ScriptedServer(BARE, [calls(call("hang"))]) as server:
            assert worker.do(server.url, ["hang"], {"max_turns": 1}, patience=1) is None
        assert loops.run(worker, adding(2), "add")["ran"] == [["add", 2, 0]]


def test_a_contender_that_crashes_is_not_taken_for_a_slow_one():
    with Worker("absent", "with_nothing") as worker, pytest.raises(Broken, match="No module named"):
        worker.do("", [], {})


def test_a_goal_is_judged_before_its_figure_is_rounded():
    assert report.Goal("Time", 0.5, 0.5, "×").row()[-1] == "met"
    assert report.Goal("Time", 0.5001, 0.5, "×").row()[-1] == "**missed**"


@pytest.mark.parametrize("section", sorted(set(SECTIONS) - {"faults", "commands"}))
def test_writing_a_section_changes_only_what_is_between_its_markers(section, monkeypatch, tmp_path):
    before = report.PAGE.read_text(encoding="utf-8")
    monkeypatch.setattr(report, "PAGE", page := tmp_path / "page.md")
    page.write_text(before, encoding="utf-8")
    report.write(section, "old")
    report.write(section, r"new \1")
    head, tail = before.split(f"<!-- begin {section} -->")[0], before.split(f"<!-- end {section} -->")[1]
    middle = f"<!-- begin {section} -->\n\nnew \\1\n\n<!-- end {section} -->"
    assert page.read_text(encoding="utf-8") == head + middle + tail


def test_a_page_with_no_markers_is_left_alone(monkeypatch, tmp_path):
    monkeypatch.setattr(report, "PAGE", page := tmp_path / "page.md")
    page.write_text("Prose.", encoding="utf-8")
    with pytest.raises(Broken, match="Put them back"):
        report.write("loops", "new")
    assert page.read_text(encoding="utf-8") == "Prose."
