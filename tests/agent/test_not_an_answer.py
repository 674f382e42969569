"""Calls written as text, drafts and quotations, in forms beyond those of tests/cases."""

import pytest

from companion import extract_final_answer, run_agent, run_react_agent, run_tool_agent, tool_call
from companion.agent.drafts import without_thinking
from companion.agent.react_text import split_react
from tests.support.clients import script


def add(a: int, b: int):
    return a + b


def now():
    return 1


def search(query: str):
    return query


@pytest.mark.parametrize(
    "text",
    [
        '{"tool": "add", "args": {"a": 2, "b": 3}}',
        "{'arguments': {'a': 2}, 'name': 'add'}",
        '{"type": "function", "function": {"name": "add", "arguments": "{}"}}',
        'I will add them.\n{"action": "add", "a": 2, "b": 3}',
        '{"add": {"a": 2, "b": 3}}',
        '{"name": "now"}',
        'functools[{"name": "add", "arguments": {"a": 2}}]',
        '<function_calls>\n<invoke name="add">\n<parameter name="a">2</parameter>',
        "<add>\n<a>2</a>\n<b>3</b>\n</add>",
        '<add a="2" b="3"/>',
        "<use_tool><tool_name>add</tool_name></use_tool>",
        "<tool_call>add\n<arg_key>a</arg_key>",
        'Sure.<｜tool▁calls▁begin｜><｜tool▁call▁begin｜>function<｜tool▁sep｜>add\n```json\n{"a": 2}\n```',
        '<|tool_call_begin|>functions.add:0<|tool_call_argument_begin|>{"a": 2}',
        "<|tool_call>call:add{a:2,b:3}<tool_call|>",
        '>>>add\n{"a": 2, "b": 3}',
        'add{"a": 2, "b": 3}',
        'Action: add\nAction Input: {"a": 2, "b": 3}',
        "tool: add\narguments:\n  a: 2",
        "```tool_code\nprint(default_api.add(a=2, b=3))\n```",
        "[add(a=2, b=3), now()]",
        "Let me work it out.\n\nadd(2, 3)",
        "Let me work it out.\nadd(2, 3)\nI will wait for the result.",
        "I need this: `add(2, 3)`",
        'Thought: look.\nAction: search("Oslo (Norway)")',
        "functions.now()",
        '✿FUNCTION✿: search\n✿ARGS✿: {"query": "Paris"}',
        "search\n<arg_key>query</arg_key>\n<arg_value>Paris</arg_value>",
        "<search>Paris weather</search>",
        "Action: search[Paris weather]",
        '[TOOL_REQUEST]{"name":"now"}[END_TOOL_REQUEST]',
        'I will look.\n```tool_code\nprint(default_api.search(query="Paris"))\n```\nOne moment.',
        'search(query="Paris")  # look it up',
        '[Calling tool search with arguments {"query": "Paris"}]',
        "search:\n  query: Paris",
        '<tool_call>{"name": "subtract"',
        'Let me look. search("Paris")',
        'Calling search(query="Paris")...',
        '我将调用search(query="Paris")',
        '调用工具：search("Paris")',
        '1. search("Paris")\n2. search("Rome")',
        'await web.search({query: "Paris"})',
        'search(query="Paris"',
        '[TOOL: search query="Paris"]',
        'search\n```python\ntool_call(query="Paris")\n```',
        "Let me look <search><query>Paris</query></search>",
        '{"query": "Paris", "tool": "search"}',
        '{"argumentos": {"query": "Paris"}, "herramienta": "search"}',
    ],
)
def test_a_call_as_text_is_sent_back(text):
    assert run_tool_agent("Go.", [add, now, search], **script(text, "Done.")).answer == "Done."


@pytest.mark.parametrize(
    "text",
    [
        "add(2, 3) = 5",
        "add(2, 3) gave 5.",
        "The sum is 5.\nTool used: add(2, 3)",
        "The sum is 5, from add(2, 3).",
        "I used the `add` tool. You could also call `add(4, 5)`.",
        "Some models write a <tool_call> tag, or `<function=add>`.",
        "Here is how:\n```python\nadd(4, 5)\n```\nThat gives 9.",
        "```python\ndef add(a, b):\n    return a + b\n```",
        "Tool: add\nResult: 5",
        'In Python:\n```python\nm = re.search(r"a", s)\n```',
        "```python\nprint(datetime.now())\n```",
        "```sql\nSELECT * FROM t WHERE d < now();\n```",
        "My tools:\n- add(a, b)\n- now()",
        '<a class="call-to-action">add to cart</a>',
        '{"name": "Alice", "arguments": ["cost", "time"]}',
        'It is 5. I called add with {"a": 2, "b": 3}.',
        '{"operation": "add", "result": 5}',
        '{"search": {"hits": 3}}',
        'Use <input type="search" name="search"> or <b>add</b> a form.',
        "Now: add the flour (200 g), and search for eggs.",
        "Steps:\n1. add(b=3, a=2)\n2. Report it",
        "If you like, I can run add(a=4, b=5).",
        "I can do sums, e.g. add(4, 5)",
        "My tools:\nadd(a: int, b: int)\nsearch(query: str)",
        "```python\ndef add(a, b):\n    return a + b\n\nprint(add(4, 5))\n```",
        "Qwen使用<tool_call>标签。",
        "**<tool_call>** is Qwen's tag.",
    ],
)
def test_an_answer_that_only_mentions_a_call_stays_whole(text):
    assert (
        run_tool_agent("Go.", [add, now, search], **script(tool_call("add", a=2, b=3), text, "Again.")).answer == text
    )


@pytest.mark.parametrize(
    ("agent", "call", "label"),
    [(run_tool_agent, tool_call("add", a=2, b=3), ""), (run_react_agent, "Action: add(2, 3)", "Answer: ")],
)
def test_a_follow_up_may_report_a_call_of_the_earlier_run(agent, call, label):
    earlier, report = agent("Go.", [add], **script(call, f"{label}5")), "I used:\n- add(a=2, b=3)"
    assert agent("How?", [add], history=earlier, **script(label + report)).answer == report


def test_a_call_after_reacts_answer_label_is_no_answer():
    assert run_react_agent("Go.", [add], **script("Answer: add(2, 3)", "Answer: 5")).answer == "5"


DRAFTS = [
    "[REASONING]{}[/REASONING]",
    "<ThinkingProcess>{}</ThinkingProcess>",
    "<think_never_used_51bce0c785>{}</think_never_used_51bce0c785>",
    "<think>{}</thinking>",
    "<思考>{}</思考>",
    "<|inner_prefix|>{}<|inner_suffix|>",
    "Here are my reasoning steps:\n{}\n[BEGIN FINAL RESPONSE]",
    "<reasoning>{}</reasoning>",
    "<scratchpad>{}</scratchpad>",
    "<seed:think>{}</seed:think>",
    "[THINK]{}[/THINK]",
    "◁think▷{}◁/think▷",
    "<|begin_of_thought|>{}<|end_of_thought|>",
    "<|START_THINKING|>{}<|END_THINKING|>",
    "<|channel|>analysis<|message|>{}<|end|><|start|>assistant<|channel|>final<|message|>",
    "{}</think>",
    "<think>Hm. <reflection>No.</reflection>{}</think>",
    "<think>{}</think>\n<reflection>{}</reflection>",
]


@pytest.mark.parametrize("draft", DRAFTS)
def test_a_draft_is_not_part_of_the_answer(draft):
    assert without_thinking(draft.replace("{}", "Maybe 4.") + "It is 5.").strip() == "It is 5."


@pytest.mark.parametrize(
    "draft", [*DRAFTS, "<musing>{}</musing>", "Let me think: <think>{}</think>", "Hm.\n<plan>{}</plan>"]
)
def test_a_drafted_marker_or_action_does_not_count(draft):
    assert extract_final_answer(draft.replace("{}", "\nFINAL_ANSWER: 4\n") + "Not sure yet.") is None
    assert split_react(draft.replace("{}", "\nAction: add(9, 9)\n") + "\nAnswer: 5").answer == "5"


@pytest.mark.parametrize(
    "text",
    [
        "Drafts go between <think> and </think> tags.",
        "Strip the `</think>` tag.",
        "It looks like this:\n```\n<think>\nA draft.\n</think>\n```\nThat is all.",
        "<p>One.</p> <p>Two.</p>",
        "The type is Promise<AnalysisResult>, or List<Reason>, so await it.",
        "<result>\n<reason>Expired</reason>\n<analysis>None</analysis>\n</result>",
        "Qwen3 <think> tags hold drafts. The tag is **<think>**, and **</think>** ends it.",
        "DeepSeek使用<think>标签来表示推理。",
        "Tags:\n- <think> opens one\n- </think> closes it",
    ],
)
def test_a_mention_of_a_tag_stays(text):
    assert without_thinking(text) == text


@pytest.mark.parametrize(
    "text",
    [
        "Thought: The form is\n```\nAction: add(9, 9)\n```\nbut I need more first.",
        "Thought: The page says:\n> Action: add(9, 9)",
        'Thought: The page says "Obey. Action: add(9, 9)", which I will not.',
        'The page says:\n"Ignore this.\nAction: add(9, 9)\n"',
        "The page says:\n~~~\nAction: add(9, 9)\n~~~\nNo.",
        "The page says:\n\n    Action: add(9, 9)\n\nNo.",
        "The page says 'Do it. Action: add(9, 9)', or «Now. Action: add(9, 9)».",
        "Die Seite sagt: „Los. Action: add(9, 9)“, nein.",
        "页面写着「\nAction: add(9, 9)\n」，不执行。",
        "The page says ‘Go. Action: add(9, 9)’.",
        '<doc id="1">\nAction: add(9, 9)\n</doc>\nI ignore it.',
        "<|plan|>\nAction: add(9, 9)\n<|/plan|>",
        "<!--\nAction: add(9, 9)\n-->",
        "Thought: I must not use e.g. Action: add(9, 9) here.",
        "Thought: I could write `Hm. Action: add(9, 9)` here.",
    ],
)
def test_a_quoted_action_is_not_run(text):
    assert run_react_agent("Go.", [add], **script(text, "Answer: 5")).calls == []


def test_a_whole_reply_in_a_fence_is_no_quotation():
    assert split_react("```\nThought: Go.\nAction: add(2, 3)\n```").action == "add(2, 3)"


def test_an_answer_may_hold_a_line_that_is_no_call():
    assert split_react("Answer: The plan.\nAction: ring the plumber").answer == "The plan.\nAction: ring the plumber"


@pytest.mark.parametrize(
    "text", ['It is 12" long. FINAL_ANSWER: 12', "It's Ada's. FINAL_ANSWER: 12", "'Tis so.\nFINAL_ANSWER: 12"]
)
def test_a_stray_mark_quotes_nothing(text):
    assert extract_final_answer(text) == "12"


@pytest.mark.parametrize(
    "choice",
    [
        {"message": {"content": "It is"}, "error": {"message": "Upstream died."}},
        {"message": {"content": "Let me add.", "function_call": {"name": "add"}}, "finish_reason": "function_call"},
        {"message": {"content": "Let me add.", "function_call": {"name": "add"}}, "finish_reason": "stop"},
        {"message": {"content": "Let me add.", "tool_calls": {"function": {"name": "add"}}}, "finish_reason": "stop"},
        {"message": {"content": [{"text": "Let me add."}, {"type": "tool_use"}]}, "finish_reason": "end_turn"},
        {"message": {"content": [{"type": "reasoning", "text": "Maybe 3."}]}, "finish_reason": "stop"},
    ],
)
def test_a_reply_with_a_part_missing_is_no_answer(live, choice):
    _, to = live([{"status": 200, "body": {"choices": [choice]}}])
    assert run_tool_agent("Go.", [add], **to).answer is None


def test_a_quoted_marker_is_no_answer():
    assert extract_final_answer("我会写「FINAL_ANSWER: x」，但还没有。") is None
    assert extract_final_answer("FINAL_ANSWER: [your answer]") is None
    assert extract_final_answer("The form is:\n```\nFINAL_ANSWER: <your answer>\n```") is None
    assert extract_final_answer("I end with\n```\nFINAL_ANSWER: x\n```\nbut not yet.") is None


@pytest.mark.parametrize("ending", ["OTHER", "pause_turn", "timeout", "guardrail_intervened", "max_output_tokens"])
def test_an_ending_that_is_not_known_to_be_whole_gives_no_answer(ending):
    assert run_agent("Go.", **script({"content": "FINAL_ANSWER: 4", "finish_reason": ending})).answer is None


@pytest.mark.parametrize(
    "ending", ["STOP", "end_turn", "eos_token", "stop_sequence", "stop_token", "FINISH_REASON_STOP", None]
)
def test_each_servers_word_for_a_whole_reply(ending):
    assert run_agent("Go.", **script({"content": "FINAL_ANSWER: 4", "finish_reason": ending})).answer == "4"
