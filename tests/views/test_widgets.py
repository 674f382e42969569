"""Each widget, worked through its own controls."""

import dataclasses

import pytest

from companion import Run, SetupError, scripted
from companion.views import Question, ask, be_the_model, compare, guard_lab, parser_playground, play
from companion.views.guard_sliders import Rerun
from tests.views.helpers import AWKWARD, RUNAWAY, Page, control, echo, live_html, marker_run, parts, seen, tool_run

QUESTION = Question("Will it stop?", ["Yes", "No", "Sometimes"], 1, "Nothing tells it to.")


def test_the_player_lights_each_phase_in_order_and_stays_within_the_run():
    panel = play(tool_run())
    control(panel, "Back").click()
    for turn in (1, 2):
        for phase in ("perceive", "think", "act", "observe"):
            assert f"Turn {turn} of 2: {phase}" in seen(panel)
            assert seen(panel).count("●") == 1 and f"● {phase}" in seen(panel)
            assert ("Stop: answered" in seen(panel)) == ((turn, phase) == (2, "observe"))
            control(panel, "Next").click()
    assert "Turn 2 of 2: observe" in seen(panel)


def test_the_player_shows_the_messages_of_that_turn_and_marks_the_new_ones():
    panel = play(marker_run(["first", "second", "third", "FINAL_ANSWER: done"], system_prompt="Be brief."))
    control(panel, "Position").value = 8
    old, new = seen(panel).partition("Sent again: 4 messages")[2].split("New in this turn")
    assert old == "systemBe brief.userA taskassistantfirstuserContinue."
    assert new == "assistantseconduserContinue."


def test_the_history_grows_at_observe():
    panel = play(marker_run(["first", "FINAL_ANSWER: done"]))
    control(panel, "Position").value = 2
    assert "The request: 2 messages" in seen(panel)
    control(panel, "Next").click()
    assert "The history: 4 messages" in seen(panel) and seen(panel).endswith("Just addedassistantfirstuserContinue.")


def test_the_player_shows_what_was_really_sent_in_a_continued_trimmed_and_loaded_run(tmp_path):
    earlier = marker_run(["FINAL_ANSWER: long ago"], "Before", system_prompt="Be brief.")
    replies = ["first", "second", "FINAL_ANSWER: done"]
    run = marker_run(replies, history=earlier, context=lambda sent: sent if len(sent) < 7 else sent[:1] + sent[-4:])
    run.save(tmp_path / "run.json")
    for each in (run, Run.load(tmp_path / "run.json")):
        panel = play(each)
        assert "Sent again: 3 messages" in seen(panel) and seen(panel).endswith("New in this turnuserA task")
        control(panel, "Position").value = 8
        assert "what context made of 8 messages" in seen(panel) and "The request: 5 messages" in seen(panel)
        assert "long ago" not in seen(panel) and seen(panel).endswith("New in this turnassistantseconduserContinue.")
        control(panel, "Position").value = 11
        assert "The history: 9 messages" in seen(panel) and "long ago" in seen(panel)
        card = Page(each._repr_html_()).text
        assert "goes on from 2 earlier messages" in card and card.count("sent 5 messages in place of 8") == 1


def test_the_player_takes_a_run_that_was_cut_off_or_never_began():
    panel = play(marker_run([{"content": "FINAL_ANSWER: 1", "finish_reason": "length"}]))
    control(panel, "Position").value = 3
    assert "Stop: cut_off" in seen(panel)
    assert "no turns" in seen(play(Run("A task", [])))


@pytest.mark.parametrize(
    "guards",
    [
        {"max_turns": 1},
        {"max_turns": 14},
        {"token_budget": 1},
        {"token_budget": 900},
        {"stuck_threshold": 0.9},
        {"stuck_threshold": 0.3},
        {"max_turns": 5, "token_budget": 400, "stuck_threshold": 1},
    ],
)
def test_the_guard_lab_agrees_with_running_the_agent_again(guards):
    guards = {"max_turns": 14, "stuck_threshold": None, "price": (1.0, 4.0)} | guards
    again, real = Rerun(marker_run(RUNAWAY), **guards).run, marker_run(RUNAWAY, **guards)
    assert (again.stop, again.reason, again.steps, again.cost) == (real.stop, real.reason, real.steps, real.cost)


def test_each_slider_stops_the_runaway_and_the_cost_follows_the_price():
    run = marker_run(RUNAWAY)
    panel = guard_lab(run, price=(1000.0, 0))
    assert "The recording ends here. A live model would go on billing." in seen(panel)
    assert "illustration" in seen(panel) and "illustration" in repr(panel)
    control(panel, "Stuck threshold").value = 0.95
    assert "Stop: stuck 6 turns" in seen(panel) and "turn 3; " in seen(panel) and "up to 1, turn 6." in seen(panel)
    control(panel, "Use the stuck guard").value = False
    assert "go on billing" in seen(panel)
    control(panel, "Turn cap").value = 3
    assert "Stop: max_turns 3 turns" in seen(panel)
    assert f"${sum(step.usage.input_tokens for step in run.steps[:3]) / 1000:.4f}" in seen(panel)
    control(panel, "Token budget").value = 100
    assert "Stop: budget 2 turns" in seen(panel)
    assert run == marker_run(RUNAWAY)


@pytest.mark.parametrize(
    ("last", "stop"), [("FINAL_ANSWER: 4", "answered"), ({"content": "Hm", "finish_reason": "length"}, "cut_off")]
)
def test_a_run_that_ended_by_itself_is_not_called_a_runaway(last, stop):
    shown = seen(guard_lab(marker_run(["Thinking.", last])))
    assert f"Stop: {stop}" in shown and "billing" not in shown


def test_the_guard_lab_keeps_the_origin_of_the_replies():
    run = marker_run(RUNAWAY)
    run.steps = [dataclasses.replace(step, of_run=run, origin="live", model="some-model") for step in run.steps]
    shown = seen(guard_lab(run))
    assert "live from some-model" in shown and "scripted" not in shown


def test_the_playground_reads_an_example_and_what_is_typed():
    panel = parser_playground()
    assert "scripted" in seen(panel) and "'** 13.05'" in seen(panel) and "They disagree." in seen(panel)
    control(panel, "Just as asked").click()
    assert seen(panel).count("returns'13.05'") == 2 and "They agree." in seen(panel)
    control(panel, "Reply").value = ""
    assert seen(panel).count("returnsNone") == 2
    control(panel, "Reply").value = "x" * 1_000_000
    assert "up to 100,000 characters" in seen(panel)
    control(panel, "Just as asked").click()
    assert "They agree." in seen(panel)


def say(panel, reply):
    control(panel, "Your reply").value = reply
    control(panel, "Send as the model").click()


def test_being_the_model_runs_each_call_once_and_can_start_again():
    booked = []

    def book(seat: str) -> str:
        """Book a seat."""
        booked.append(seat)
        return f"Booked {seat}."

    panel = be_the_model("Book two seats.", iter([book]))
    say(panel, "  ")
    assert "Write a reply first" in seen(panel)
    say(panel, 'Action: book("1A")\nObservation: I made this up')
    assert "Observation: Booked 1A." in seen(panel) and "made this up" not in seen(panel)
    control(panel, "Send as the model").click()  # The second half of a double click.
    assert "not sent" not in seen(panel) and "Turn 2" in seen(panel)
    say(panel, "Action: fly()")
    assert "there is no tool called" in seen(panel)
    say(panel, 'Action: book("1B")')
    say(panel, "Answer: Both are booked.")
    assert "Stop: answered 4 turns" in seen(panel) and "scripted" in seen(panel)
    say(panel, 'Action: book("too late")')
    assert booked == ["1A", "1B"]

    control(panel, "Start again").click()
    assert "Turn 1" in seen(panel) and "1A" not in seen(panel)
    say(panel, 'Action: book("2C")')
    assert booked == ["1A", "1B", "2C"]


def test_being_the_model_meets_the_turn_cap():
    panel = be_the_model("Dither.", [echo])
    for _ in range(20):
        say(panel, "Hmm.")
    assert "Stop: max_turns" in seen(panel) and control(panel, "Send as the model").disabled


def test_compare_chooses_two_of_many_and_explains_only_when_asked():
    client, model = scripted(["A raw reply"])
    response = client.chat.completions.create(model=model, messages=[{"role": "user", "content": "Hi"}])
    panel = compare({"run": tool_run(), "response": response, 0.5: "Some text"}, explanation="The secret.")
    assert "It said hello" in seen(panel) and "A raw reply" in seen(panel) and "Some text" not in seen(panel)
    control(panel, "Compare").value = 2
    assert "Some text" in seen(panel) and "It said hello" not in seen(panel)
    assert all(part in repr(panel) and part in panel.html for part in ("It said hello", "A raw reply", "Some text"))
    assert "secret" not in seen(panel) + repr(panel) + panel.html.rpartition("<details")[0]
    control(panel, "Show why").click()
    assert "The secret." in seen(panel)


@pytest.mark.parametrize(("letter", "verdict"), [("B", "rightYou chose B."), ("C", "not quiteYou chose C.answerB. No")])
def test_a_question_reveals_nothing_until_a_choice_is_made(letter, verdict):
    panel = ask(QUESTION)
    assert QUESTION.why not in seen(panel) + repr(panel) + repr(QUESTION)
    assert QUESTION.why in panel.html.partition("<details")[2]
    assert repr(panel) == repr(ask(dataclasses.replace(QUESTION, answer=0)))
    control(panel, letter).click()
    assert verdict in seen(panel) and QUESTION.why in seen(panel)


@pytest.mark.parametrize(
    "make",
    [
        lambda: play(tool_run(AWKWARD)),
        lambda: guard_lab(marker_run([AWKWARD] * 3)),
        lambda: be_the_model(AWKWARD, [echo]),
        lambda: compare({AWKWARD: tool_run(AWKWARD), "b": AWKWARD, "c": None}, AWKWARD),
        lambda: ask(Question(AWKWARD, [AWKWARD, "b"], 0, AWKWARD)),
    ],
)
def test_anyones_text_stays_text_and_is_never_a_label(make):
    panel = make()
    assert AWKWARD in seen(panel)
    assert "img" not in Page(live_html(panel) + panel.html).tags and "<b>bold" not in live_html(panel) + panel.html
    assert not any("$" in getattr(part, "description", "") for part in parts(panel.widget))


@pytest.mark.parametrize(
    "mistake",
    [
        lambda: play("an answer"),
        lambda: guard_lab(None),
        lambda: guard_lab(Run("A task", [])),
        lambda: guard_lab(marker_run(["a"]), price=1.0),
        lambda: guard_lab(marker_run(["a"]), price=None),
        lambda: be_the_model("", [echo]),
        lambda: be_the_model("A task", echo),
        lambda: compare({"alone": "a"}),
        lambda: compare({"a": 1, "b": 2}),
        lambda: ask("Will it stop?"),
        lambda: Question("Which?", ["a", "b"], 2, "Why"),
        lambda: Question("Which?", ["a"], 0, "Why"),
    ],
)
def test_bad_input_gets_a_clear_error(mistake):
    with pytest.raises(SetupError):
        mistake()
