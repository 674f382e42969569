import pytest

from tests.exercises.cells import changed, grade_cell


@pytest.mark.parametrize(
    ("exercise", "old", "new", "advice"),
    [
        ("14.1", "messages[:1] + ", "", "system message first"),
        ("14.1", "starts[-n:][0]", "starts[-n]", "fewer than n tasks"),
        ("14.2", " and at < current", "", "current task's results"),
        (
            "14.2",
            'message = message | {"content": "(hidden)"}',
            'message["content"] = "(hidden)"',
            "belongs to its caller",
        ),
        ("14.3", "if note not in notes:", "if note:", "must not be added again"),
        ("14.3", '"\\n".join(notes)', '""', "Put every note in the system prompt"),
        ("14.3", "[remember]", "[]", "a tool called remember"),
    ],
)
def test_a_wrong_answer_gets_its_advice(exercise, old, new, advice):
    verdict = grade_cell(exercise, changed(exercise, old, new))
    assert verdict.status != "right"
    assert advice in verdict.message


def test_notes_may_be_listed_in_any_form():
    assert grade_cell("14.3", changed("14.3", '"\\n".join(notes)', "str(notes)")).status == "right"
