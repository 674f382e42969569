import json
import re
import threading

import openai
import pytest

from companion import GiveUp, RecordingError, SetupError, run_agent, run_react_agent, run_structured_agent
from companion import run_tool_agent as run_tools
from companion.agent.background import start
from tests.support.clients import script
from tests.support.server import KEY, fails, says


def step(action, answer=""):
    return json.dumps({"thought": "Hm.", "action": action, "answer": answer})


def counting(body):
    return says(f"Step {len(body['messages'])}.")


def test_a_run_records_each_turn_and_shows_it(capsys):
    run = run_agent("Go.", **script("Thinking.", "FINAL_ANSWER: 42"))
    assert [message["content"] for message in run.messages[1:]] == ["Go.", "Thinking.", "Continue.", "FINAL_ANSWER: 42"]
    assert [(s.turn, s.sent, s.origin) for s in run.steps] == [(1, 2, "scripted"), (2, 4, "scripted")]
    assert run.tokens == sum(s.usage.total_tokens for s in run.steps) > 0
    assert capsys.readouterr().out == "turn 1 [scripted] Thinking.\nturn 2 [scripted] FINAL_ANSWER: 42\n"
    assert all(part in repr(run) for part in ["Task: Go.", "Thinking.", "Answer: 42", "not from a model"])


def test_a_turn_is_shown_before_the_next_call(capsys):
    def echo_the_screen(messages):
        return "Thinking." if len(messages) == 2 else f"FINAL_ANSWER: {capsys.readouterr().out}"

    assert run_agent("Go.", **script(echo_the_screen)).answer == "turn 1 [scripted] Thinking."


@pytest.mark.parametrize("stream", [False, True])
def test_show_false_prints_nothing(stream, capsys):
    assert run_agent("Go.", **script("Hm."), show=False, stream=stream).stop == "stuck"
    assert capsys.readouterr().out == ""


def test_a_reply_cannot_drive_the_terminal_or_break_the_next_request(live, capsys):
    _, to = live([says("\x1b[2J half a \ud83d"), says("FINAL_ANSWER: 42")])
    run = run_agent("Go.", **to)
    assert run.answer == "42"
    assert "\x1b" not in capsys.readouterr().out + repr(run)


async def later(_):
    return False


@pytest.mark.parametrize(
    ("name", "value"),
    [
        *[("task", value) for value in ("", " \n", None, ["Go."])],
        *[("max_turns", value) for value in (0, -1, 2.5, "3", None, True)],
        *[("timeout", value) for value in (0, float("nan"), "5")],
        *[("price", value) for value in (1, (1,), (-1, 1), ("1", "2"))],
        *[("settings", value) for value in ("hot", {"stream": True}, {"messages": []}, {"extra_headers": {}})],
        *[("settings", {"temperature": value}) for value in (float("nan"), print)],
        ("token_budget", 0),
        ("max_cost", -1),
        ("stuck_threshold", 90),
        ("system_prompt", ""),
        ("nudge", " "),
        ("check", "42"),
        ("check", later),
        ("approve", later),
        ("tool_timeout", None),
        ("max_result_chars", 0),
        ("needs_approval", "book"),
        ("needs_approval", ["book"]),
        ("model", None),
        ("client", "openai"),
    ],
)
def test_a_bad_option_is_named_before_any_call(name, value):
    asked = []
    with pytest.raises(SetupError, match=name):
        run_tools(**{"task": "Go.", "tools": []} | script(asked.append) | {name: value})
    assert asked == []


def test_a_misspelt_option_gets_a_suggestion():
    with pytest.raises(SetupError, match="Did you mean token_budget"):
        run_agent("Go.", tokens_budget=5)


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize(
    ("finish_reason", "stop"),
    [
        ("length", "cut_off"),
        ("MAX_TOKENS", "cut_off"),
        ("model_length", "cut_off"),
        ("content_filter: RECITATION", "refused"),
        ("abort", "error"),
        ("error", "error"),
    ],
)
def test_a_reply_that_did_not_end_well_is_no_answer(live, finish_reason, stop, stream):
    _, to = live([says("FINAL_ANSWER: 4", finish_reason)])
    run = run_agent("Go.", **to, stream=stream)
    assert (run.stop, run.answer, run.steps[0].text) == (stop, None, "FINAL_ANSWER: 4")


@pytest.fixture(params=["connect", "the SDK alone"])
def any_client(request, serve, live):
    def start(replies):
        server, to = live(replies)
        plain = openai.OpenAI(base_url=server.url, api_key=KEY, max_retries=0)
        return to if request.param == "connect" else to | {"client": plain}

    return start


def test_a_limit_spent_on_hidden_reasoning_is_cut_off(any_client):
    to = any_client([{"status": 200, "body": {"choices": [{"finish_reason": "length"}]}}])
    assert run_agent("Go.", **to).stop == "cut_off"


def test_a_server_that_refuses_stream_options_and_json_mode_still_answers(any_client):
    def picky(body):
        refused = min(body.keys() & {"stream_options", "response_format"}, default="")
        return fails(400, f"Unknown field: {refused}") if refused else says(step("finish", "1"))

    assert run_structured_agent("Go.", **any_client(picky), stream=True).answer == "1"


def test_content_in_parts_and_a_gzipped_reply_are_read(any_client):
    parts = [{"type": "thinking", "thinking": "FINAL_ANSWER: 1"}, {"type": "text", "text": "FINAL_ANSWER: 2"}]
    assert run_agent("Go.", **any_client([says(parts, gzip=True)])).answer == "2"


@pytest.mark.parametrize(
    "fault",
    [
        *[{"status": 200, "body": body} for body in (b"<html>", b"", b"\xff", None, [], {"choices": [None]})],
        {"status": 200, "body": {"choices": [{"message": "hi"}]}},
        {"status": 200, "body": b"[" * 100_000},
        {"hang_up": True},
        fails(500),
        fails(401, "Wrong key: {KEY}"),
        fails(400, "x" * 285 + "{KEY}"),
    ],
    ids=lambda fault: str(fault)[:50],
)
def test_a_provider_fault_keeps_the_steps_so_far(any_client, waits, fault):
    run = run_agent("Go.", **any_client([says("Thinking."), fault]))
    assert (run.stop, run.answer, [s.text for s in run.steps]) == ("error", None, ["Thinking."])
    assert KEY[:10] not in run.reason


def test_settings_go_in_the_request(live):
    server, to = live([says("FINAL_ANSWER: 1")])
    run_agent("Go.", **to, settings={"temperature": 0})
    assert server.requests[0].body["temperature"] == 0
    assert server.requests[0].headers["content-type"] == "application/json"


@pytest.mark.parametrize(("given", "answer"), [(0, "0"), (False, "false"), ({"a": "é"}, '{"a": "é"}'), (" x ", "x")])
def test_a_structured_answer_is_always_text(given, answer):
    assert run_structured_agent("Go.", **script(step(" Finish", given))).answer == answer


def test_json_mode_works_with_a_prompt_that_does_not_say_json(live):
    _, to = live([says(step("finish", "1"))])
    assert run_structured_agent("Go.", **to, system_prompt="Be brief.").answer == "1"


def test_a_dollar_budget_stops_the_run(live):
    _, to = live(counting)
    run = run_agent("Go.", **to, max_cost=0.3, price=(1000, 2000))  # 80 tokens in and 20 out: $0.12 a call.
    assert (run.stop, len(run.steps), run.cost) == ("budget", 3, pytest.approx(0.36))


def test_a_published_price_is_used(live):
    _, to = live(counting, model="gpt-4o-2024-08-06")  # $2.50 in and $10 out.
    run = run_agent("Go.", **to, max_cost=0.0007)
    assert (run.stop, run.cost) == ("budget", pytest.approx(0.0008))


def test_an_unknown_price_is_not_zero(live):
    server, to = live(counting)
    with pytest.raises(SetupError, match="no known price"):
        run_agent("Go.", **to, max_cost=1)
    assert server.requests == []
    assert run_agent("Go.", **to, max_turns=1).cost is None


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("usage", [None, {}, {"total_tokens": 0}, {"prompt_tokens": "80"}, {"completion_tokens": -5}])
def test_missing_counts_are_estimated_so_that_a_budget_holds(any_client, usage, stream):
    to = any_client(lambda body: counting(body) | {"usage": usage})
    run = run_agent("Go.", **to, token_budget=200, stream=stream)
    assert (run.stop, run.usage.estimated) == ("budget", True)
    assert "estimated" in run.summary


def test_hidden_reasoning_counts_as_output(live):
    _, to = live([says("FINAL_ANSWER: 1", usage={"prompt_tokens": 20, "completion_tokens": 5, "total_tokens": 700})])
    assert run_agent("Go.", **to).usage.output_tokens == 680


def test_the_timeout_does_not_make_a_client_that_retries_pay_twice(serve, monkeypatch):
    over, background = threading.Event(), []
    monkeypatch.setattr("companion.agent.model.start", lambda work: background.append(start(work)) or background[0])
    server = serve(lambda _: over.wait(60) and says("FINAL_ANSWER: 1", delay=0.3))
    run = run_agent("Go.", client=openai.OpenAI(base_url=server.url, api_key=KEY), model="test", timeout=0.2)
    over.set()
    background[0].result(60)
    assert (run.stop, len(server.requests)) == ("timeout", 1)


@pytest.mark.parametrize("check", [lambda answer: answer == "42", lambda answer: None if answer == "42" else "Low."])
def test_a_complaint_goes_back_to_the_model(check):
    run = run_agent("Go.", **script("FINAL_ANSWER: 41", "FINAL_ANSWER: 42"), check=check)
    assert run.answer == "42"
    assert re.fullmatch("Low.|That did not pass.*", run.messages[3]["content"])


def test_an_answer_that_never_passes_is_no_answer():
    run = run_agent("Go.", **script("FINAL_ANSWER: 41"), check=lambda answer: False)
    assert (run.stop, run.answer) == ("stuck", None)


@pytest.mark.parametrize(
    ("check", "reason"),
    [(lambda _: (False, "why"), "a tuple"), (lambda _: ["a fault"], "a list"), (lambda _: 1 / 0, "ZeroDivisionError")],
)
def test_a_faulty_check_passes_nothing(check, reason):
    run = run_agent("Go.", **script("FINAL_ANSWER: 41"), check=check)
    assert (run.stop, run.answer) == ("error", None)
    assert reason in run.reason


def test_a_missing_recording_is_raised_from_inside_a_check():
    with pytest.raises(RecordingError):
        run_agent("Go.", **script("FINAL_ANSWER: 1"), check=lambda _: run_agent("Never recorded.").answer)


def hand_over(_):
    raise GiveUp("No seats.")


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: run_agent("Go.", **script("GIVE_UP: No seats."), can_give_up=True),
        lambda: run_structured_agent("Go.", **script(step("give_up", "No seats.")), can_give_up=True),
        lambda: run_react_agent("Go.", [], **script('Action: give_up("No seats.")'), can_give_up=True),
        lambda: run_agent("Go.", **script("FINAL_ANSWER: 1"), check=hand_over),
    ],
)
def test_giving_up(attempt):
    run = attempt()
    assert (run.stop, run.answer, run.reason) == ("gave_up", None, "The agent gave up: No seats.")


def test_giving_up_adds_no_prompt_text_until_it_is_switched_on():
    run = run_agent("Go.", **script("GIVE_UP: No seats.", "FINAL_ANSWER: 1"))
    assert run.answer == "1"
    assert "GIVE_UP" not in run.messages[0]["content"]


@pytest.mark.parametrize(("line", "message"), [(lambda _: 1 / 0, "ZeroDivisionError"), (lambda _: None, "is None")])
def test_a_fault_in_a_script_is_named(line, message):
    assert message in run_agent("Go.", **script(line)).reason
