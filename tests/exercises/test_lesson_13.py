import pytest

from tests.exercises.cells import changed, grade_cell


@pytest.mark.parametrize(
    ("exercise_id", "old", "new", "advice"),
    [
        ("13.1", "return fixed, broken", "return broken, fixed", "swapped"),
        ("13.1", "return fixed, broken", "return sorted(fixed), sorted(broken)", "in the order of"),
        ("13.2", "for call in run.calls)", "for call in run.calls[-1:])", "every call"),
        ("13.2", '!= "answered"', '== "max_turns"', "cut_off"),
        ("13.3", "passed(prompt, tuning)", "passed(prompt, test)", "each tuning task"),
        ("13.3", "passed(prompt, tuning)", "(passed(prompt, tuning), passed(prompt, test))", "Only the winner"),
        ("13.3", "max(prompts,", "max(prompts[::-1],", "Keep the earlier one"),
        ("13.3", "passed(best, test)", "passed(best, test) + 1", "its tuning score"),
    ],
)
def test_a_wrong_answer_gets_its_own_advice(exercise_id, old, new, advice):
    verdict = grade_cell(exercise_id, changed(exercise_id, old, new))
    assert verdict.status == "wrong"
    assert advice in verdict.message


def test_tuning_without_evaluate_is_right():
    cell = """
from companion import run_tool_agent

def tune_then_test(client, model, prompts, tuning, test):
    def passed(prompt, tasks):
        runs = [run_tool_agent(t.question, [], client=client, model=model, system_prompt=prompt) for t in tasks]
        return sum(task.passes(run.answer) for task, run in zip(tasks, runs))

    scores = [passed(prompt, tuning) for prompt in prompts]
    best = prompts[scores.index(max(scores))]
    return best, passed(best, test)
"""
    assert grade_cell("13.3", cell).status == "right"
