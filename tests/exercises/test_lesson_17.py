import pytest

from tests.exercises.cells import changed, grade_cell


@pytest.mark.parametrize(
    ("exercise", "old", "new", "advice"),
    [
        ("17.1", " and not done", "", "has happened"),
        ("17.2", ' or f"Not done: {run.stop}"', "", "Report its stop reason"),
        ("17.2", "run_tool_agent(job,", 'run_tool_agent(" ".join(jobs),', "afresh"),
        ("17.3", "[ask_helper]", "[ask_helper, *tools]", "only ask_helper"),
        ("17.3", "run_tool_agent(job,", "run_tool_agent(task + job,", "nothing else"),
        ("17.3", ' or f"Not done: {run.reason}"', "", "why its helper failed"),
        ("17.3", ", token_budget=token_budget", "", "Pass token_budget to the lead"),
    ],
)
def test_a_wrong_answer_gets_its_advice(exercise, old, new, advice):
    verdict = grade_cell(exercise, changed(exercise, old, new))
    assert verdict.status == "wrong"
    assert advice in verdict.message


def test_a_failure_may_be_reported_in_other_words():
    assert grade_cell("17.3", changed("17.3", "Not done: ", "The helper failed. ")).status == "right"
