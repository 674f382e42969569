import pytest

from companion import SetupError, run_agent, scripted
from companion.evaluation import Task, evaluate
from companion.views.climb import plot_climb

TASKS = [Task("6 x 7?", 42), Task("2 x 21?", 42), Task("6 x 8?", 48)]


def test_a_pass_is_charged_for_the_failures_too():
    usage = {"prompt_tokens": 990, "completion_tokens": 10}
    client, model = scripted([{"content": "FINAL_ANSWER: 42", "usage": usage}])
    agent = evaluate(lambda question: run_agent(question, client=client, model=model, show=False), TASKS)
    plot = plot_climb(
        {"silent": evaluate(lambda _: None, TASKS), "text": evaluate(lambda _: "48", TASKS), "$_$": agent}
    )
    assert repr(plot).splitlines()[1:] == ["silent: 0 of 3, no figure", "text: 1 of 3, no figure", "$_$: 2 of 3, 1,500"]


@pytest.mark.parametrize("reports", [{}, [1], {"first": 5}])
def test_anything_else_gets_a_clear_error(reports):
    with pytest.raises(SetupError, match="evaluate"):
        plot_climb(reports)
