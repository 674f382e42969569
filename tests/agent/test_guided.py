"""The guided agent: what it asks for, how it reads a reply, and each option."""

import json
from dataclasses import dataclass
from datetime import date

import pytest
from jsonschema import validate
from openai import OpenAI

from companion import Run, SetupError, run_guided_agent, scripted
from companion.agent.guided_words import (
    AFTER_A_REPEAT,
    AFTER_AN_ERROR,
    AFTER_NOTHING,
    ANSWER_TOOL,
    NOT_A_STEP,
    TOOLS_AGAIN,
)
from tests.agent.test_strict import strict_faults
from tests.support.server import KEY, fails, says


def add(a: int, b: int = 10) -> int:
    """Add two numbers."""
    return a + b


def find(name: str) -> list[str]:
    """Find a person's ids."""
    if name == "?":
        raise ValueError("That is no name.")
    return []


def step(**action):
    return json.dumps({"thought": "Next.", "action": action})


def use(tool, **arguments):
    return step(tool=tool, arguments=arguments)


DONE = use("answer", text="Done.")


def guided(replies, tools=(add, find), task="Do it.", **options):
    client, model = scripted(replies)
    return run_guided_agent(task, tools, client=client, model=model, show=False, **options)


def schemas_sent(server):
    formats = [request.body["response_format"]["json_schema"] for request in server.requests]
    assert all(each["strict"] and strict_faults(each["schema"]) == [] for each in formats)
    return [each["schema"] for each in formats]


def test_each_request_holds_a_strict_schema_and_extends_the_last(live):
    server, to = live([says(use("add", a=2, b=3)), says(use("answer", text="It is 5."))])
    run = run_guided_agent("What is 2 + 3?", [add], **to, show=False)
    first, second = (request.body["messages"] for request in server.requests)
    assert run.answer == "It is 5." and second[: len(first)] == first
    assert second[-1]["content"] == "Result of add(a=2, b=3): 5\n\nTask: What is 2 + 3?"
    assert [list(schema["properties"]) for schema in schemas_sent(server)] == [
        ["need", "action"],
        ["thought", "action"],
    ]
    for reply in (use("add", a=2, b=None), DONE):
        validate(json.loads(reply), schemas_sent(server)[1])


def test_null_leaves_an_optional_argument_to_its_default():
    assert guided([use("add", a=1, b=None), DONE]).calls[0].result == "11"


def test_with_no_tools_it_can_only_answer(live):
    server, to = live([says(step(answer="Done."))])
    run = run_guided_agent("Do it.", [], **to, show=False)
    assert run.answer == "Done." and "tool" not in json.dumps([schemas_sent(server), run.messages[0]])


def test_a_tool_of_the_callers_may_be_called_answer():
    def answer(ticket: int) -> str:
        return f"Replied to {ticket}."

    run = guided([use("answer", ticket=7), use("final_answer", text="Done.")], [answer])
    assert (run.calls[0].result, run.answer) == ("Replied to 7.", "Done.")


def test_a_slip_does_not_act_twice_however_often_it_is_copied():
    paid = []

    def pay() -> int:
        paid.append(1)
        return len(paid)

    run = guided([use("pay"), use("pay"), DONE], [pay])
    assert paid == [1] and "not run" in run.calls[1].result and AFTER_AN_ERROR not in run.messages[-2]["content"]
    paid.clear()
    assert guided([use("pay")], [pay]).stop == "stuck" and paid == [1]


def test_a_model_that_has_looked_at_its_results_may_poll(live):
    states = iter(["queued", "running", "finished"])

    def status() -> str:
        return next(states)

    def again(seen):
        action = {"tool": "status", "arguments": {}}
        return json.dumps({"what_the_results_say": seen, "what_is_left": "To wait.", "action": action})

    server, to = live(list(map(says, [use("status"), use("status"), again("queued"), again("running"), DONE])))
    run = run_guided_agent("Wait for it.", [status], **to, show=False)
    assert [call.result for call in run.calls if not call.failed] == ["queued", "running", "finished"]
    assert [next(iter(schema["properties"])) for schema in schemas_sent(server)] == [
        "need",
        "thought",
        *["what_the_results_say"] * 3,
    ]


def test_a_call_is_no_slip_once_another_has_worked():
    run = guided([use("add", a=1), use("add", a=2), use("add", a=1), DONE])
    assert [call.result for call in run.calls] == ["11", "12", "11"]


def test_a_model_in_a_rut_is_stopped():
    assert guided([use("add", a=1)]).stop == "stuck"


@pytest.mark.parametrize(("name", "hint"), [("?", AFTER_AN_ERROR), ("Zed", AFTER_NOTHING)])
def test_a_result_that_does_not_help_gets_a_hint(name, hint):
    first, again, _ = guided([use("find", name=name)] * 2 + [DONE]).steps
    assert hint in first.messages[-1]["content"] and AFTER_A_REPEAT in again.messages[-1]["content"]


@pytest.mark.parametrize(("description", "listed"), [("Find a person.", True), ("Find a person. " * 200, False)])
def test_a_hint_comes_with_the_tools_unless_their_list_is_long(description, listed):
    def search(name: str) -> list[str]:
        return []

    search.__doc__ = description
    said = guided([use("search", name="Zed"), DONE], [search]).steps[0].messages[-1]["content"]
    assert (TOOLS_AGAIN in said, "- search(name: string)" in said, "- answer(" in said) == (listed,) * 3


def test_a_declined_call_is_not_run_and_the_model_is_not_told_to_try_again():
    run = guided([use("add", a=1), DONE], needs_approval=[add], approve=lambda call: False)
    said = run.steps[0].messages[-1]["content"]
    assert run.calls[0].failed and "declined" in said and AFTER_AN_ERROR not in said


def test_a_long_task_is_sent_once():
    run = guided([use("add", a=1), DONE], task="Read this. " * 200)
    assert sum("Read this." in message["content"] for message in run.messages) == 1


@dataclass
class Trip:
    day: date
    prices: dict[str, float]
    note: str = "none"


@pytest.mark.parametrize(
    ("kind", "written", "value"),
    [
        (int, 0, 0),
        (str, "42", "42"),
        (bool, False, False),
        (int | None, None, None),
        (list[str], [], []),
        (
            Trip,
            {"day": "2027-03-14", "prices": {"key_value_pairs": [{"key": "bus", "value": 2}]}, "note": None},
            Trip(date(2027, 3, 14), {"bus": 2}),
        ),
    ],
)
def test_a_typed_answer_is_part_of_the_schema(live, kind, written, value):
    server, to = live([says(use("answer", value=written))])
    run = run_guided_agent("Do it.", [add], **to, answer_type=kind, show=False)
    validate({"need": "", "action": {"tool": "answer", "arguments": {"value": written}}}, schemas_sent(server)[0])
    assert (run.stop, run.value) == ("answered", value)


def test_a_check_sends_the_model_back():
    run = guided([step(answer="4"), step(answer="5")], check=lambda answer: answer == "5" or "Count again.")
    assert run.answer == "5" and run.steps[0].messages[-1]["content"] == "Count again."


def test_it_can_give_up():
    run = guided([use("give_up", reason="Ask a person.")], can_give_up=True)
    assert run.stop == "gave_up" and "- give_up(reason: string)" in run.messages[0]["content"]


def test_parallel_offers_several_calls_in_one_reply(live):
    both = step(calls=[{"tool": "add", "arguments": {"a": a, "b": None}} for a in (1, 2)])
    server, to = live([says(both), says(DONE)])
    run = run_guided_agent("Do it.", [add, find], **to, parallel=True, show=False)
    validate(json.loads(both), schemas_sent(server)[1])
    assert [call.result for call in run.calls] == ["11", "12"]


def test_a_system_prompt_is_added_unless_it_places_the_tools_itself():
    usual = guided([DONE]).messages[0]["content"]
    assert guided([DONE], system_prompt="Be brief.").messages[0]["content"] == f"Be brief.\n\n{usual}"
    alone = guided([DONE], [find], system_prompt="Use:\n{tools}").messages[0]["content"]
    assert alone == f"Use:\n- find(name: string): Find a person's ids.\n- answer(text: string): {ANSWER_TOOL}"


@pytest.mark.parametrize("as_history", [lambda run: run, lambda run: run.messages])
def test_a_saved_run_goes_on_with_one_copy_of_its_instructions(tmp_path, as_history):
    guided([use("add", a=1), DONE], system_prompt="Be brief.").save(tmp_path / "run.json")
    earlier = Run.load(tmp_path / "run.json")
    run = guided(lambda messages: use("add", a=1), task="Again.", history=as_history(earlier), max_turns=1)
    system = run.messages[0]["content"]
    assert (system.count("Be brief."), system.count("Your tools:")) == (1, 1)
    assert run.messages[1:5] == earlier.messages[1:] and run.calls[0].result == "11"


def test_the_task_survives_a_context_that_keeps_one_message():
    run = guided([use("add", a=1), DONE], context=lambda messages: [messages[0], messages[-1]])
    assert run.answer and run.steps[1].request[-1]["content"].endswith("Task: Do it.")


@pytest.mark.parametrize("reply", ["It is 5.", f"I could write {use('add', a=1)} here.", '{"answer": "5"}', "[]", ""])
def test_a_server_that_ignores_the_schema_gets_a_clear_error(reply):
    run = guided([reply])
    assert (run.stop, run.answer, run.calls) == ("error", None, []) and "run_tool_agent" in run.reason


@pytest.mark.parametrize("last", [DONE, f"```json\n{DONE}\n```", f"<think>{use('add', a=1)}</think>{DONE}"])
def test_one_reply_that_does_not_fit_is_asked_for_again(last):
    run = guided(["Hello.", last])
    assert (run.answer, run.calls, run.steps[0].feedback) == ("Done.", [], NOT_A_STEP)


@pytest.mark.parametrize("empty", [step(answer=" "), use("answer", text=" "), use("answer")])
def test_an_empty_answer_is_no_answer(empty):
    assert guided([empty, DONE]).answer == "Done."


@pytest.mark.parametrize("plain", [False, True])
@pytest.mark.parametrize("said", ["This response_format type is unavailable now", "json_schema is not supported"])
def test_a_server_that_refuses_schemas_gets_a_clear_error(live, plain, said):
    server, to = live([fails(400, said)])
    to |= {"client": OpenAI(base_url=server.url, api_key=KEY)} if plain else {}
    run = run_guided_agent("Do it.", [add], **to, show=False)
    assert run.stop == "error" and said in run.reason and "run_tool_agent" in run.reason


def test_settings_cannot_replace_the_schema():
    with pytest.raises(SetupError, match="answer_type"):
        guided([DONE], settings={"response_format": {"type": "json_object"}})
