import pytest

from companion import SetupError, is_stuck, run_agent, run_tool_agent, tool_call
from companion.agent.stuck import WINDOW
from tests.support.clients import script

SAID = "I should look at the problem more carefully before going on."
ALIKE = "I should look at this problem more carefully before moving on."


@pytest.mark.parametrize("reply", [SAID, SAID.upper(), SAID.replace(" ", "\n "), ALIKE])
def test_a_repeat_is_stuck(reply):
    assert is_stuck(reply, [SAID])


def test_the_threshold_is_honoured():
    assert [is_stuck(ALIKE, [SAID], threshold) for threshold in (0.5, 0.9, 0.99, 1)] == [True, True, False, False]
    assert is_stuck("I should look again.", [SAID], threshold=0.3)
    assert not is_stuck("I should look again.", [SAID])


def test_a_likeness_of_exactly_the_threshold_counts():
    assert is_stuck("abcdefghij", ["abcdefghix"], threshold=0.9)


def test_a_cycle_is_seen_within_the_window():
    others = [f"Step {number}." for number in range(WINDOW)]
    assert is_stuck(SAID, [SAID, *others[1:]])
    assert not is_stuck(SAID, [SAID, *others])
    assert not is_stuck(SAID, [])


@pytest.mark.parametrize(("before", "now"), [("12", "13"), ("5", "-5"), ("two", "three"), ("Tokyo", "Kyoto")])
def test_a_changed_number_or_name_is_progress(before, now):
    sentence = "I have carefully added the next item to the plan, and so we have reached {} now."
    assert not is_stuck(sentence.format(now), [sentence.format(before)])


def test_a_reply_with_no_content_counts_as_empty():
    assert is_stuck(None, [""])


@pytest.mark.parametrize(
    "arguments", [(SAID, SAID), (SAID, None), (SAID, [{"content": SAID}]), (SAID, [], 90), (SAID, [], None), ([], [])]
)
def test_wrong_arguments_are_explained(arguments):
    with pytest.raises(SetupError, match="list of the texts"):
        is_stuck(*arguments)


def test_one_repeat_is_allowed_in_a_run():
    assert run_agent("Go.", **script(SAID, SAID, "FINAL_ANSWER: 1")).stop == "answered"


@pytest.mark.parametrize(("threshold", "stop", "turns"), [(0.9, "stuck", 3), (1, "stuck", 4), (None, "max_turns", 10)])
def test_a_run_passes_its_threshold_on(threshold, stop, turns):
    run = run_agent("Go.", **script(SAID, ALIKE, SAID, ALIKE), stuck_threshold=threshold)
    assert (run.stop, len(run.steps)) == (stop, turns)


@pytest.mark.parametrize(
    ("replies", "stop", "turns"),
    [
        ("AAAA", "stuck", 3),
        ("ABABAB", "stuck", 4),
        ("XABCABCA", "stuck", 6),
        ([SAID, ALIKE, SAID.upper(), f"{SAID}!"], "answered", 5),
    ],
)
def test_by_default_only_equal_replies_are_repeats(replies, stop, turns):
    run = run_agent("Go.", **script(*replies, "FINAL_ANSWER: 1"))
    assert (run.stop, len(run.steps)) == (stop, turns)


@pytest.mark.parametrize(
    ("order", "stop", "turns"),
    [("ABCABD", "answered", 7), ("ABCABDAB", "answered", 9), ("ABABABAB", "stuck", 5), ("ABCABCABC", "stuck", 7)],
)
def test_looking_again_after_a_new_act_is_no_rut_but_a_cycle_is(order, stop, turns):
    def do(what: str):
        return "Done."

    run = run_tool_agent("Go.", [do], **script(*(tool_call("do", what=what) for what in order), "Finished."))
    assert (run.stop, len(run.steps)) == (stop, turns)


@pytest.mark.parametrize(("result", "stop"), [("ok", "answered"), ([], "stuck")])
def test_the_same_act_with_new_words_is_progress_if_it_does_anything(result, stop):
    def forward():
        return result

    steps = [{"content": f"Step {n} of 5.", "tool_calls": [tool_call("forward")]} for n in range(1, 6)]
    assert run_tool_agent("Go.", [forward], **script(*steps, "There.")).stop == stop
