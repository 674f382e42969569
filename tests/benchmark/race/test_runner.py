"""The gateway treats every contender alike, and the published tables follow from the published results."""

import pytest

from tests.benchmark.race import results
from tests.benchmark.race.attempt import attempt
from tests.benchmark.race.contenders import CONTENDERS
from tests.benchmark.race.gateway import MOST_REPLY_TOKENS, MOST_TURNS, Gateway
from tests.benchmark.race.worlds import SETS, WORLDS
from tests.support.server import Server, call, calls, fails, says

LIBRARY = WORLDS["library"]
RETURN_B37 = LIBRARY.tasks[11]


def test_an_attempt_is_marked_and_counted_and_never_asked_twice(tmp_path):
    with Server([calls(call("return_book", {"book_id": "B37"})), says("Done.")]) as server:
        first, again = (attempt(CONTENDERS["native"], LIBRARY, RETURN_B37, server.url, "test", tmp_path) for _ in "12")
    assert first == again and len(server.requests) == 2
    assert first[0] == {"fault": "", "turns": 2, "read": 160, "written": 40, "answer": "Done."}


def test_the_settings_and_the_turn_cap_are_the_gateways(tmp_path):
    request = {"model": "test", "messages": [{"role": "user", "content": "Hi."}], "temperature": 1, "max_tokens": 9999}
    with Server([says("Hello.")]) as server:
        gateway = Gateway(server.url, tmp_path)
        assert [gateway.answer(request)[0] for _ in range(MOST_TURNS + 1)] == [200] * MOST_TURNS + [400]
    assert server.requests[0].body == request | {"temperature": 0, "max_tokens": MOST_REPLY_TOKENS}


def test_a_server_that_is_down_is_not_held_against_a_contender(tmp_path):
    with Server([fails(503)]) as server, pytest.raises(SystemExit, match="Run again"):
        attempt(CONTENDERS["native"], LIBRARY, RETURN_B37, server.url, "test", tmp_path)
    assert list(tmp_path.iterdir()) == []


def test_the_interval_is_wilsons():
    assert results.wilson(5, 10) == pytest.approx((0.2366, 0.7634), abs=1e-4)


@pytest.mark.parametrize("tasks", SETS)
def test_the_page_shows_the_results(tasks):
    page = (results.PUBLISHED.parents[3] / "docs" / "race.md").read_text(encoding="utf-8")
    table = results.table(results.read(results.PUBLISHED), SETS[tasks])
    assert table != results.HEADER and table in page
