import json
import re
import shutil
from pathlib import Path

import openai
import pytest

from companion import ProviderError, RecordingError, SetupError, connect, run_agent, run_tool_agent, sample, tool_schema
from companion.models.recordings import Recordings
from companion.models.request_key import ChatRequest
from tests.support.clients import ask, recorded, streamed_text
from tests.support.server import KEY, call, calls, fails, says

FROZEN = Path(__file__).parent / "format-1"
"""Two real recordings, never to be made again: sets that people already have must go on working."""
FIRST, SECOND = "what-is-15-of-87-88d01f4755fb6dea.json", "what-is-15-of-87-0f951d88b5aba3f1.json"


@pytest.fixture
def frozen(folder):
    shutil.copytree(FROZEN, folder, copy_function=shutil.copyfile)
    system = json.loads((FROZEN / FIRST).read_bytes())["request"]["messages"][0]["content"]
    return lambda task="What is 15% of 87?", **more: run_agent(task, system_prompt=system, nudge="Continue.", **more)


def test_format_1_still_replays(frozen):
    run = frozen()
    assert (run.answer, run.steps[1].source, run.steps[1].usage.total_tokens) == (
        "13.05",
        "recorded from SmolLM3-3B",
        181,
    )
    assert frozen() == frozen(stream=True) == run
    assert frozen(max_turns=1).stop == "max_turns"


def test_a_byte_order_mark_and_crlf_change_nothing(frozen, folder):
    for path in folder.iterdir():
        path.write_text(path.read_text(encoding="utf-8"), encoding="utf-8-sig", newline="\r\n")
    assert frozen().answer == "13.05"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:100], "damaged: it is not JSON"),
        (lambda text: "", "damaged: it is not JSON"),
        (lambda text: "[]", "damaged: a part of it is missing"),
        *[
            (lambda text, part=part: text.replace(f'"{part}"', '"x"'), "damaged")
            for part in ("reply", "role", "format")
        ],
        (lambda text: text.replace('"format": 1', '"format": 3'), "format 3.*newer version"),
    ],
)
@pytest.mark.parametrize("name", [FIRST, SECOND])
def test_a_file_that_cannot_be_used_is_named(frozen, folder, name, change, message):
    (folder / name).write_text(change((folder / name).read_text(encoding="utf-8")), encoding="utf-8")
    with pytest.raises(RecordingError, match=f"{name} is .*{message}"):
        frozen()


def test_an_empty_folder_is_named(folder):
    with pytest.raises(RecordingError, match="no recordings in .*mes réponses"):
        connect()


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"task": "What is 15% of 88?"}, r"message 2 \(user\):\n  yours:    What is 15% of 88.\n  recorded: .*87"),
        ({"settings": {"temperature": 0}}, r"temperature:\n  yours:    0\n  recorded: \(not set\)"),
        ({"check": lambda answer: "Wrong."}, "recorded up to message 4"),
    ],
)
def test_a_request_with_no_recording_shows_the_difference(frozen, change, message):
    with pytest.raises(RecordingError, match=message) as caught:
        frozen(**change)
    assert re.search(r'connect\("(\w+)"\)', str(caught.value))[1] == "local"
    assert len(caught.value._render_traceback_()) <= 5


@pytest.mark.parametrize("messages", [[], ["Hello."], [{"content": "Hello."}]])
def test_malformed_messages_are_explained(frozen, messages):
    with pytest.raises(SetupError, match="list of dicts"):
        ask(recorded(), messages)


def test_other_endpoints_say_that_they_need_a_live_model(frozen):
    with pytest.raises(SetupError, match="go live"):
        recorded()["client"].responses.create(model="test", input="Hello.")


def numbered(body):
    return says(f"Step {len(body['messages'])}. " + "More words. " * 40)


def add(a: int, b: int):
    return a + b


def test_what_is_recorded_replays_and_is_asked_for_once(record):
    def work(to):
        return run_tool_agent("Add é.", [add], **to, stream=True)

    made, _ = record([calls(call("add", {"a": 2, "b": 3})), says("It is 5.")], work)
    again, server = record([fails(400)], work)
    assert (made.answer, server.requests) == ("It is 5.", [])
    assert made == again == work(recorded())


def test_a_request_recorded_twice_at_once_keeps_its_first_reply(tmp_path):
    recordings, request = Recordings(tmp_path), ChatRequest.of({"messages": [{"role": "user", "content": "Hi."}]})
    for text in ("first", "second"):
        recordings.save(request, says(text, usage={}), model="test", server="test", sent={})
    assert recordings.read(request.names[-1])["reply"]["message"]["content"] == "first"


def test_the_sdks_message_object_finds_the_same_recording_as_the_loop(record):
    run, _ = record(
        [calls(call("add", '{"a":2,"b":3}')), says("It is 5.")], lambda to: run_tool_agent("Go.", [add], **to)
    )
    to, tools = recorded(), [tool_schema(add)]
    message = ask(to, run.messages[:2], tools=tools).choices[0].message
    for form in (message, message.model_dump()):
        assert ask(to, [*run.messages[:2], form, run.messages[3]], tools=tools).choices[0].message.content == "It is 5."


def test_the_key_ignores_line_ends_trailing_blanks_the_model_and_streaming(record):
    record([says(" Hi,\n  you. ")], lambda to: ask(to, "Say\n hello.", temperature=1))
    to = recorded() | {"model": "another"}
    assert streamed_text(ask(to, "Say \r\n hello.\t\n", temperature=1.0, stream=True, top_p=None)) == " Hi,\n  you. "


@pytest.mark.parametrize(
    "change",
    [
        {"text": "hello."},
        {"text": "  Hello."},
        {"text": "\nHello."},
        {"text": [{"role": "system", "content": "Hello."}]},
        {"temperature": 0},
        {"max_completion_tokens": 5},
        {"response_format": {"type": "json_object"}},
        {"tools": [tool_schema(add)]},
        {"extra_headers": sample(1)},
    ],
)
def test_no_reply_is_borrowed(record, change):
    record([says("Hi.")], ask)
    with pytest.raises(RecordingError, match="no recording"):
        ask(recorded(), **change)


def fields(*names):
    schema = {"type": "object", "properties": {name: {"type": "string"} for name in names}}
    return {"response_format": {"type": "json_schema", "json_schema": {"name": "step", "schema": schema}}}


@pytest.mark.parametrize(
    "pair",
    [
        [{"text": "for x in y:\n    a()\n    b()"}, {"text": "for x in y:\n    a()\nb()"}],
        [{"text": "a b"}, {"text": "a\nb"}],
        [{"text": "a\n\nb"}, {"text": "a\nb"}],
        [{"text": "a  b"}, {"text": "a b"}],
        [{"text": "\ta"}, {"text": "    a"}],
        [{"stop": ["\n"]}, {"stop": ["\n\n"]}],
        [fields("thought", "answer"), fields("answer", "thought")],
    ],
)
@pytest.mark.parametrize("first_is_format_1", [False, True])
def test_requests_that_differ_only_in_layout_get_a_reply_each(record, folder, pair, first_is_format_1):
    record([says("First.")], lambda to: ask(to, **pair[0]))
    if first_is_format_1:
        (path,) = folder.iterdir()
        old_name = Recordings(folder).request(path.name).format_1_names[-1]
        path.write_bytes(path.read_bytes().replace(b'"format": 2', b'"format": 1'))
        path.rename(folder / old_name)
    with pytest.raises(RecordingError, match="no recording") as caught:
        ask(recorded(), **pair[1])
    yours, theirs = (line[12:] for line in str(caught.value).splitlines()[2:4])
    assert yours != theirs
    record([says("Second.")], lambda to: ask(to, **pair[1]))
    assert [ask(recorded(), **way).choices[0].message.content for way in pair] == ["First.", "Second."]


def said(**fields):
    return [{"role": "user", "content": "Go."}, {"role": "assistant", "content": "Well"} | fields]


def split_at(separator):
    return [
        *said(tool_calls=[call("split", {"at": separator})]),
        {"role": "tool", "tool_call_id": "c1", "content": "2"},
    ]


@pytest.mark.parametrize(
    "pair",
    [
        [said(), said(prefix=True)],
        [said(reasoning_content="Yes."), said(reasoning_content="No.")],
        [split_at("\n"), split_at("\t")],
    ],
)
def test_every_field_of_a_message_counts(record, pair):
    record([says("First."), says("Second.")], lambda to: [ask(to, messages) for messages in pair])
    assert [ask(recorded(), messages).choices[0].message.content for messages in pair] == ["First.", "Second."]


def test_format_1_replays_now_that_reasoning_is_sent_back(frozen, folder):
    messages = Recordings(folder).request(SECOND).messages
    messages[2] = messages[2] | {"reasoning_content": "Multiply."}
    assert ask(recorded(), messages).choices[0].message.content == "FINAL_ANSWER: 13.05"


def test_format_1_checks_the_start_of_a_conversation_too(frozen, folder):
    messages = Recordings(folder).request(SECOND).messages
    assert ask(recorded(), messages).choices[0].message.content == "FINAL_ANSWER: 13.05"
    with pytest.raises(RecordingError, match=r"yours:    What is\\n15"):
        ask(recorded(), [messages[0], {"role": "user", "content": "What is\n15% of 87?"}, *messages[2:]])


@pytest.mark.parametrize(
    "reply",
    [
        *[says("The sum is", ending) for ending in ("error", "abort", "MALFORMED_FUNCTION_CALL", "something new")],
        {"status": 200, "body": {"choices": [says("The sum is", error={"message": "Upstream died."})]}},
    ],
)
def test_a_reply_that_was_broken_off_is_not_recorded(record, folder, reply):
    with pytest.raises(ProviderError, match="broke off"):
        record([reply], ask)
    assert not folder.exists()


def test_a_reply_cut_by_the_length_limit_is_recorded(record):
    record([says("The sum is", "length")], ask)
    assert ask(recorded()).choices[0].finish_reason == "length"


def test_a_full_context_is_recorded_and_replays_as_the_same_error(record):
    def work(to):
        with pytest.raises(openai.BadRequestError, match="does not fit.*9 tokens.*recorded") as caught:
            ask(to)
        return caught.value.body

    first, _ = record([fails(400, "It has 9 tokens.", type="exceed_context_size_error")], work)
    assert work(recorded()) == first
    record([says("It fits now.")], ask)
    assert ask(recorded()).choices[0].message.content == "It fits now."


def test_a_replayed_stream_has_the_reasoning_fields(record):
    record([{"message": {"content": "Hi.", "reasoning_content": "Greet."}, "finish_reason": "stop"}], ask)
    assert next(ask(recorded(), stream=True)).choices[0].delta.reasoning_content == "Greet."


def test_a_broken_reply_in_an_old_set_is_recorded_again(frozen, record, folder):
    (folder / FIRST).write_bytes((FROZEN / FIRST).read_bytes().replace(b'"stop"', b'"error"'))
    for path in folder.iterdir():
        path.write_bytes(path.read_bytes().replace(b"SmolLM3-3B", b"test"))
    record([says("FINAL_ANSWER: 13")], lambda to: frozen(**to))
    assert frozen().answer == "13"


def test_nothing_is_recorded_unless_the_folder_is_named(record, monkeypatch):
    monkeypatch.delenv("COMPANION_RECORDINGS")
    with pytest.raises(SetupError, match="name the folder"):
        record([says("Hi.")], ask)


def test_samples_replay_in_any_order(record):
    record([says("7"), says("3")], lambda to: [ask(to, extra_headers=sample(n)) for n in (0, 1)])
    assert [ask(recorded(), extra_headers=sample(n)).choices[0].message.content for n in (1, 0, 1)] == ["3", "7", "3"]


def test_size_is_linear_in_the_conversation(record, folder):
    sizes = []
    for turns in (10, 40):
        record(numbered, lambda to, turns=turns: run_agent("Go.", **to, max_turns=turns))
        sizes.append(sum(path.stat().st_size for path in folder.iterdir()))
    assert 3.5 < sizes[1] / sizes[0] < 4.5


@pytest.mark.parametrize("with_tools", [False, True])
def test_the_end_of_a_runaway_is_explained(record, with_tools):
    def work(to, turns=3):
        limits = to | {"max_turns": turns, "stuck_threshold": None}
        return run_tool_agent("Go.", [add], **limits) if with_tools else run_agent("Go.", **limits)

    record([calls(call("add", {"a": 1, "b": 1}))] if with_tools else numbered, work)
    with pytest.raises(RecordingError, match="recording ends here, after 3 turns.*go on billing"):
        work(recorded(), 4)


def test_a_recording_names_its_source_and_holds_no_key(record, folder):
    record([says("It is {KEY}, é.")], lambda to: ask(to, temperature=0))
    (path,) = folder.iterdir()
    recording = json.loads(path.read_bytes())
    assert list(recording) == ["format", "model", "server", "sampling", "request", "reply"]
    assert [recording[part] for part in ("model", "server", "sampling")] == ["test", "127.0.0.1", {"temperature": 0}]
    assert "It is [key hidden], é." in path.read_text(encoding="utf-8")


def test_a_request_that_holds_the_key_is_not_recorded(record, folder):
    with pytest.raises(RecordingError, match="holds your API key"):
        record([says("Hi.")], lambda to: ask(to, f"My key is {KEY}."))
    assert not folder.exists()


def test_asking_for_recorded_by_name_never_records(record, folder):
    def work(to):
        ask(to)
        with pytest.raises(RecordingError, match="no recording"):
            ask(to | {"client": connect("recorded")[0]}, "Something else.")

    _, server = record([says("Hi.")], work)
    assert len(server.requests) == len(list(folder.iterdir())) == 1


def test_a_failure_keeps_the_earlier_replies_and_is_logged(record, folder, tmp_path, monkeypatch):
    monkeypatch.setenv("COMPANION_REPLAY_LOG", str(log := tmp_path / "log"))
    run, _ = record([says("One."), fails(401)], lambda to: run_agent("Go.", **to))
    (kept,) = folder.iterdir()
    assert log.read_text(encoding="utf-8").splitlines() == [f"new {kept.name}", f"failed {run.reason}"]


def test_a_set_beside_the_notebook_is_used(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "recordings").mkdir()
    shipped = connect()[1]
    (tmp_path / "recordings" / FIRST).write_bytes((FROZEN / FIRST).read_bytes().replace(b"SmolLM3-3B", b"mine"))
    assert connect()[1] == "mine" != shipped
