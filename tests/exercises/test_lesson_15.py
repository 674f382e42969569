import pytest

from tests.exercises.cells import changed, grade_cell


@pytest.mark.parametrize(
    ("id", "old", "new", "advice"),
    [
        ("15.1", "size - overlap)", "size)", "step by size - overlap"),
        ("15.1", "break", "pass", "holds nothing new"),
        ("15.1", "text.split()", 'text.split(" ")', "any white space"),
        ("15.2", " and results[place] not in merged", "", "kept once"),
        ("15.2", "max(", "min(", "go on with the other"),
        ("15.3", ", check=is_quoted", "", "in no passage"),
        ("15.3", "seen.extend(passages)", "seen[:] = passages", "every search"),
        ("15.3", "seen.extend(passages)", "seen.extend(passages[:1])", "not only the first"),
        ("15.3", "any(answer in passage for passage in seen)", "answer in seen", "a part of a passage"),
        ("15.3", "seen = []", 'seen = globals().setdefault("kept", [])', "only what this run has found"),
    ],
)
def test_a_wrong_answer_gets_its_own_advice(id, old, new, advice):
    verdict = grade_cell(id, changed(id, old, new))
    assert verdict.status == "wrong" and advice in verdict.message


@pytest.mark.parametrize(
    ("id", "old", "new"),
    [
        ("15.1", "if start + size >= len(words):", "if not words[start + size :]:"),
        ("15.2", "return merged[:k]", "return [chunk for at, chunk in enumerate(merged) if at < k]"),
        ("15.3", "check=is_quoted", 'check=lambda answer: answer.strip() in "\\n".join(seen)'),
    ],
)
def test_a_right_answer_may_be_written_differently(id, old, new):
    assert grade_cell(id, changed(id, old, new)).status == "right"
