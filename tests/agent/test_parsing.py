import time

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from companion import Run, SetupError, extract_final_answer, is_stuck
from companion.agent.calls_as_text import has_call_as_text
from companion.agent.parsing import extract_give_up, extract_json
from companion.agent.react_text import parse_action, split_react


@pytest.mark.parametrize(
    ("reply", "answer"),
    [
        ("**FINAL_ANSWER**: 42", "42"),
        ("**FINAL_ANSWER: 2**10**", "2**10"),
        ("FINAL_ANSWER: **42**", "**42**"),
        ("### Final Answer: 42", "42"),
        ("FINAL\\_ANSWER: 42", "42"),
        ("FINAL_ANSWER：42", "42"),
        ("FINAL_ANSWER : 42", "42"),
        ("Done.\r\nFINAL_ANSWER:\r\n42\r\n", "42"),
        ("```\nFINAL_ANSWER: 42\n```", "42"),
        ("FINAL_ANSWER:\n```\nx = 1\n```", "```\nx = 1\n```"),
        ("FINAL_ANSWER: 0", "0"),
        ("FINAL_ANSWER: Write `FINAL_ANSWER:` last.", "Write `FINAL_ANSWER:` last."),
        ("FINAL_ANSWER: Q: why?\nANSWER: because", "Q: why?\nANSWER: because"),
        ("<think>FINAL_ANSWER: 41</think>FINAL_ANSWER: 42", "42"),
        ("<think>never closed. FINAL_ANSWER: 41", None),
        ("FINAL_ANSWER: 41 was my draft</think>Still working.", None),
        ('End with "FINAL_ANSWER: x".', None),
        ("SEMIFINAL_ANSWER: 41", None),
        ("**FINAL_ANSWER:**  \n", None),
        ("", None),
        (None, None),
    ],
)
def test_markers(reply, answer):
    assert extract_final_answer(reply) == answer


def test_a_message_in_place_of_its_text_is_explained():
    with pytest.raises(SetupError, match="message.content"):
        extract_final_answer({"content": "FINAL_ANSWER: 42"})


@pytest.mark.parametrize(
    ("reply", "data"),
    [
        ('Here it is: {"a": 1} Hope that helps.', {"a": 1}),
        ('Use {braces}.\n```json\n{"a": 1}\n```', {"a": 1}),
        ('{"a": "a <think> tag and ``` inside"}', {"a": "a <think> tag and ``` inside"}),
        ('{"a": NaN}', None),
        ('{"a": 1', None),
        ('<think>{"a": 1}', None),
    ],
)
def test_json(reply, data):
    assert extract_json(reply) == data


@pytest.mark.parametrize(
    ("reply", "action", "answer"),
    [
        ("Thought: go.\nAction: add(2, 3)", "add(2, 3)", None),
        ("**Action:** `add(2, 3)`", "add(2, 3)", None),
        ("Action:\n```python\nadd(\n  2, 3)\n```", "add(\n  2, 3)", None),
        ('Action: search("a) Observation: b") and more', 'search("a) Observation: b")', None),
        ("Action: add(2, 3)\nAnswer: 6", "add(2, 3)", None),
        ("Action: None\nAnswer: 5", None, "5"),
        ("Thought: done.\nFinal Answer: 5\nand more", None, "5\nand more"),
        ("Thought: hm.\nObservation: 6\nAnswer: 6", None, None),
    ],
)
def test_react_text(reply, action, answer):
    parts = split_react(reply)
    assert (parts.action, parts.answer) == (action, answer)


def test_an_action_holds_literals():
    assert parse_action("f(-2, 'x', c=[true, null], d={'k': 1.5})") == (
        "f",
        [-2, "x"],
        {"c": [True, None], "d": {"k": 1.5}},
    )


@pytest.mark.parametrize("action", ["f(g())", "f(x)", "a.f(1)", "f(*[1])", "f(**{'a': 1})", "f(2 * 3)", "f(a=1, a=2)"])
def test_an_action_with_code_is_refused(action):
    assert parse_action(action) is None


def read_every_way(text):
    split = split_react(text)
    parse_action(split.action or text)
    is_stuck(text, [text[1:]])
    extract_json(text)
    has_call_as_text(text, {"f": ["a"]}, Run("Go.", []))
    extract_give_up(text)
    return extract_final_answer(text), split.answer


PIECES = ["FINAL_ANSWER:", "ANSWER:", "Action:", "Answer:", "Observation:", "GIVE_UP:", "<think>", "</think>", "f("]
PIECES += [
    "```",
    "~~~",
    ":\n    ",
    "<a>",
    "“",
    "**",
    "\n",
    " ",
    "{",
    "}",
    "[",
    "(",
    ")",
    '"',
    "'",
    "\\",
    "1",
    "1.",
    "-",
    "\0",
    "\ud800",
]


@settings(derandomize=True, database=None, deadline=None, max_examples=300)
@given(st.lists(st.sampled_from(PIECES) | st.text(max_size=3), max_size=25).map("".join))
def test_no_text_makes_a_parser_raise_or_return_a_blank_answer(text):
    for answer in read_every_way(text):
        assert answer is None or answer == answer.strip() != ""


@pytest.mark.parametrize("start", ["", "Action: f(", '{"a":'])
@pytest.mark.parametrize("unit", [*PIECES[:-2], "Action: none\n", '{"a":', '"\\', "\n#", "1,"], ids=repr)
def test_a_hostile_megabyte_takes_linear_time(start, unit):
    """Linear work takes under a second. Quadratic work, 10^11 steps or more, takes many minutes."""
    text = start + unit * (1_000_000 // len(unit))
    started = time.process_time()
    read_every_way(text)
    assert time.process_time() - started < 20


@pytest.mark.parametrize("unit", ["-", "1+", "[", "a.", "9", "not "])
def test_a_deep_action_is_refused_without_a_crash(unit):
    assert parse_action(f"f({unit * (19_000 // len(unit))}1)") is None
