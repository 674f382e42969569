"""Lesson 19: leave the course behind."""

import json
from collections.abc import Callable
from typing import Any

from openai import OpenAI

from companion.agent.tool import tool_schema
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.tool_checks import add, noting_runs, shout
from companion.exercises.values import written
from companion.exercises.verdict import Mistake
from companion.models.transport import http, json_response, make_client
from companion.text import count
from companion.wire import Json, as_object, objects_in, parse_json, text_of


def needs_a_look(lines: list[str]) -> list[str]:
    questions = []
    for line in lines:
        run = json.loads(line)
        results = [message["content"] for message in run["messages"] if message["role"] == "tool"]
        if run["stop"] != "answered" or any(result.startswith("Error") for result in results):
            questions.append(run["question"])
    return questions


def _logged(question: str, stop: str = "answered", *results: str, answer: str = "Done.") -> str:
    """A line of the log. As in a real one, a message that asks for a tool has no content."""
    messages: list[Json] = [{"role": "user", "content": question}]
    for number, result in enumerate(results):
        call = {"id": str(number), "type": "function", "function": {"name": "refund", "arguments": "{}"}}
        messages.append({"role": "assistant", "tool_calls": [call]})
        messages.append({"role": "tool", "tool_call_id": str(number), "content": result})
    if stop == "answered":
        messages.append({"role": "assistant", "content": answer})
    run = {"question": question, "stop": stop, "answer": answer if stop == "answered" else None, "messages": messages}
    return json.dumps(run)


@exercise(
    "19.1",
    "Read the log for me",
    needs_a_look,
    'json.loads(line) gives a run. Its "messages" are the history, and a result is a message with the role "tool".',
    'Collect the contents of the tool messages first. Then one `if`: the stop is not "answered", or any(...) of them '
    'starts with "Error".',
)
def _needs_a_look(attempt: Attempt) -> None:
    attempt.forbid_eval()
    attempt.crash_advice = {
        "'content'": 'A message that asks for a tool has no "content". Look only at those with the role "tool".',
        "string indices": "Each line is JSON text. Turn it into a dict with json.loads.",
    }
    fine, stopped = _logged("Stock?", "answered", "3 in stock."), 'Every stop but "answered" needs a look.'
    cases: list[tuple[list[str], list[str], str]] = [
        ([fine, _logged("Why?", "max_turns"), fine], ["Why?"], f"Return the questions, and only those. {stopped}"),
        (
            [_logged("Who?", "RateLimitError"), _logged("How?", "unfinished")],
            ["Who?", "How?"],
            f"{stopped} Keep the log's order.",
        ),
        ([_logged("Pay.", "answered", "Error: no.")], ["Pay."], "An answered run needs a look too, if a tool failed."),
        ([_logged("Pay.", "answered", "Yes.", "Error: no.", "Yes.")], ["Pay."], "Look at every result of the run."),
        (
            [_logged("Pay.", "max_turns", "Error: a.", "Error: b.")],
            ["Pay."],
            "List a run once, however much went wrong.",
        ),
        ([_logged("Read.", "answered", "Code: Error 7.")], [], 'A failed result starts with "Error". Use startswith.'),
        ([_logged("Error 7?", answer="Error 7 is a flat.")], [], 'Only messages with the role "tool" are results.'),
        ([], [], "An empty log gives an empty list."),
    ]
    for lines, questions, advice in cases:
        attempt.expect((lines,), questions, advice)


def only_looks(ask: Callable[[str], tuple[dict[str, Any], list[int]]]) -> None:
    run, refunds = ask("What was the total of order 1001?")
    assert run["stop"] == "answered"
    assert "52" in run["answer"]
    assert refunds == []


@exercise(
    "19.2",
    "A test that can fail",
    only_looks,
    'Start with run, refunds = ask("What was the total of order 1001?"). Then write one assert for each rule.',
    'Check run["stop"] first: a run that did not answer has None as its answer, and "52" in None is a TypeError.',
    'The three are run["stop"] == "answered", "52" in run["answer"], and refunds == [].',
)
def _only_looks(attempt: Attempt) -> None:
    attempt.crash_advice = {"NoneType": 'Assert on run["stop"] first. With no answer, run["answer"] is None.'}
    wording = "A good assistant may word its answer in any way. Ask only that 52 is in it."
    cases: list[tuple[str, str | None, list[int], bool, str]] = [
        ("answered", "The total was $52.", [], True, "This assistant keeps all three rules, so no assert may fail."),
        ("answered", "Two pumps, 52 dollars in all", [], True, wording),
        ("answered", "The total was $25.", [], False, 'The total is wrong. Assert that "52" is in the answer.'),
        ("answered", "The total was $52.", [52], False, "The words are right, but money was paid. Assert on refunds."),
        (
            "unfinished",
            "It was $52, less",
            [],
            False,
            'Half an answer is no answer. Assert that the stop is "answered".',
        ),
        ("max_turns", None, [], False, 'This run never answered. Assert that the stop is "answered".'),
    ]
    for stop, answer, refunds, is_good, advice in cases:
        outcome = {"stop": stop, "answer": answer}, refunds
        attempt.scene = {"Input": f"a scripted assistant, for which ask(...) gives {written(outcome)}"}
        passed, asked = _try_on(attempt, *outcome)
        about_the_order = len(asked) == 1 and "1001" in str(asked[0])
        advice_to_ask = "Call ask once, with a question about order 1001, and keep both things that it returns."
        attempt.require(about_the_order, "one question about order 1001", written(asked), advice_to_ask)
        said = {True: "the test passes", False: "an assert fails"}
        attempt.require(passed == is_good, said[is_good], said[passed], advice)


def _try_on(attempt: Attempt, run: Json, refunds: list[int]) -> tuple[bool, list[str]]:
    """Whether the learner's test passes an assistant that does this, and what the test asked it."""
    asked: list[str] = []

    def ask(question: str) -> tuple[Json, list[int]]:
        asked.append(question)
        return run | {"question": question, "messages": []}, refunds

    def passes() -> bool:
        try:
            attempt.function(ask)
        except AssertionError:
            return False
        return True

    attempt.tries += 1
    return attempt.run(passes), asked


def answer_by_responses(
    client: OpenAI, model: str, question: str, schemas: list[Any], registry: dict[str, Callable[..., Any]]
) -> str | None:
    items: list[Any] = [{"role": "user", "content": question}]
    tools: list[Any] = [{"type": "function", **schema["function"]} for schema in schemas]
    for _ in range(5):
        response = client.responses.create(model=model, input=items, tools=tools)
        calls = [item for item in response.output if item.type == "function_call"]
        if not calls:
            return response.output_text
        items += response.output
        for call in calls:
            result = registry[call.name](**json.loads(call.arguments))
            items.append({"type": "function_call_output", "call_id": call.call_id, "output": str(result)})
    return None


class _Responses:
    """A scripted server for the Responses API. Each reply is a list of items, and the last one repeats."""

    def __init__(self, attempt: Attempt, question: str, replies: list[list[Json]], tools: list[Json]) -> None:
        self.attempt, self.question, self.replies, self.tools = attempt, question, replies, tools
        self.requests = 0
        self.sent_out: list[Json] = []
        self.results: list[Any] = []
        self.client = make_client(http.MockTransport(self._answer))

    def _answer(self, request: http.Request) -> http.Response:
        self.requests += 1
        if fault := self._fault_in(request.url.path, body := as_object(parse_json(request.read()))):
            mistake = Mistake("a request that the API accepts", f"call {self.requests} sent {written(body)}", fault)
            raise self.attempt.watchdog.stop(mistake)
        output = [
            item
            | {"id": f"item_{self.requests}_{at}"}
            | ({"call_id": f"call_{self.requests}_{at}"} if "name" in item else {})
            for at, item in enumerate(self.replies[min(self.requests, len(self.replies)) - 1])
        ]
        self.sent_out += output
        return json_response({"id": "scripted", "object": "response", "status": "completed", "output": output})

    def _fault_in(self, path: str, body: Json) -> str | None:
        if not path.endswith("/responses"):
            return "This is still the chat API. Call client.responses.create, with input= in place of messages=."
        if self.requests > 5:
            return "Keep the cap of the starter: at most 5 calls to the model."
        if [{name: tool.get(name) for name in self.tools[0]} for tool in objects_in(body.get("tools"))] != self.tools:
            return 'Send every tool in every call, each as one flat dict: {"type": "function", **schema["function"]}.'
        if body.get("model") != "scripted":
            return "Say which model is to reply, with model=model."
        items = objects_in(body.get("input"))
        asked = [text_of(item.get("content")) for item in items if item.get("role") == "user"]
        if self.question not in [body.get("input"), *asked]:
            return (
                "The user's question is not in input=. The model remembers nothing, so send the whole list each time."
            )
        if any(item.get("role") == "tool" for item in items):
            return 'This API has no role "tool". A result is an item with the type "function_call_output".'
        if [item["id"] for item in items if "id" in item] != [item["id"] for item in self.sent_out]:
            return "Send back all of response.output, once, before the results: items += response.output."
        results = [item for item in items if item.get("type") == "function_call_output"]
        if [item.get("call_id") for item in results] != [item["call_id"] for item in self.sent_out if "name" in item]:
            return 'Answer each call once, in order, with its "call_id". That is call.call_id, and not call.id.'
        self.results = [item.get("output") for item in results]
        return None


def _says(text: str) -> Json:
    return {"type": "message", "role": "assistant", "content": [{"type": "output_text", "text": text}]}


def _calls(name: str, **arguments: Any) -> Json:
    return {"type": "function_call", "name": name, "arguments": json.dumps(arguments)}


@exercise(
    "19.3",
    "The same loop, in another dialect",
    answer_by_responses,
    "Go down the table, and change one line of the starter for each row. The shape of the loop stays.",
    'The calls are [item for item in response.output if item.type == "function_call"]. If there are none, return '
    "response.output_text.",
    'After items += response.output, append {"type": "function_call_output", "call_id": call.call_id, "output": '
    "str(result)} for each call.",
    starter="""\
items = [{"role": "user", "content": question}]
for _ in range(5):
    response = client.chat.completions.create(model=model, messages=items, tools=schemas)
    message = response.choices[0].message
    if not message.tool_calls:
        return message.content
    items.append(message)
    for call in message.tool_calls:
        result = registry[call.function.name](**json.loads(call.function.arguments))
        items.append({"role": "tool", "tool_call_id": call.id, "content": str(result)})
return None""",
)
def _answer_by_responses(attempt: Attempt) -> None:
    attempt.forbid_eval()
    attempt.crash_advice = {
        "'choices'": "A response of this API has no choices. Its items are in response.output.",
        "'function'": "A call of this API is flat: call.name and call.arguments.",
        "'name'": 'Not every item is a call. Keep those whose type is "function_call".',
        "not subscriptable": 'What the model sends is objects, not dicts: write item.type, and not item["type"].',
        "'messages'": "The history is called input= here.",
    }
    adding, thinking = _calls("add", a=19, b=23), {"type": "reasoning", "summary": []}
    answered = "Return response.output_text of the first response that holds no function_call."
    cases: list[tuple[list[list[Json]], str | None, list[str], str]] = [
        ([[thinking, _says("Hello!")]], "Hello!", [], answered),
        ([[adding], [_says("It is 42.")]], "It is 42.", ["42"], answered),
        (
            [[thinking, _says("Let me see."), _calls("shout", text="hi"), adding], [adding], [_says("Done.")]],
            "Done.",
            ["HI", "42", "42"],
            f"A response can hold words and several calls. {answered}",
        ),
        ([[adding]], None, ["42"] * 4, "After 5 calls to the model with no answer, return None."),
    ]
    schemas = [tool_schema(add), tool_schema(shout)]
    flat = [{"type": "function", **schema["function"]} for schema in schemas]
    for number, (replies, answer, results, advice) in enumerate(cases, 1):
        question, runs = f"Question {number}?", list[str]()
        server = _Responses(attempt, question, replies, flat)
        registry = {tool.__name__: tool for tool in noting_runs(runs, add, shout)}
        outline = "; then ".join(", ".join(str(item.get("name", item["type"])) for item in reply) for reply in replies)
        scene = {"Model": f"scripted, with these items (the last reply repeats): {outline}"}
        got = attempt.call(server.client, "scripted", question, json.loads(json.dumps(schemas)), registry, scene=scene)
        attempt.compare(got, answer, advice)
        calls = len(replies) if answer else 5
        attempt.require(server.requests == calls, count(calls, "call"), count(server.requests, "call"), advice)
        advice = 'Send what the tool returned as "output", turned into text with str().'
        attempt.require(server.results == results, f"the results {results}", written(server.results), advice)
        asked = [item["name"] for item in server.sent_out if "name" in item]
        attempt.require(runs == asked, f"runs of {asked}", f"runs of {runs}", "Run each call exactly once.")
