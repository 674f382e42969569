import pytest

from tests.exercises.cells import changed, grade_cell


@pytest.mark.parametrize(
    ("id", "old", "new", "advice"),
    [
        ("18.1", 'listed.get("description", "")', 'listed["description"]', "need not describe"),
        (
            "18.2",
            "tool not in reviewed",
            'tool["description"] not in [old["description"] for old in reviewed]',
            "schema too",
        ),
        ("18.3", "for name in asked", "for name in asked[-2:]", "stays closed"),
        ("18.3", "call.name in private_names or ", "", "may always run"),
    ],
)
def test_a_wrong_answer_gets_advice_about_what_is_wrong(id, old, new, advice):
    verdict = grade_cell(id, changed(id, old, new))
    assert verdict.status != "right"
    assert advice in verdict.message


def test_the_door_may_be_a_flag():
    cell = """
from companion import run_tool_agent
def one_way_agent(client, model, task, private, outside):
    closed = False
    def approve(call):
        nonlocal closed
        is_private = call.name in {tool.__name__ for tool in private}
        closed = closed or is_private
        return is_private or not closed
    return run_tool_agent(task, [*outside, *private], client=client, model=model, approve=approve, show=False)
"""
    assert grade_cell("18.3", cell).status == "right"
