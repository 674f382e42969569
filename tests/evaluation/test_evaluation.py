import pytest

from companion import RecordingError, SetupError, run_agent, run_guided_agent, scripted
from companion.evaluation import TASKS, TEST_TASKS, Task, evaluate, interval

SUMS = [Task("6 x 7?", 42), Task("6 x 8?", 48), Task("Weather?", "rain", needs_tool=True)]


@pytest.mark.parametrize(
    ("expected", "answer", "passes"),
    [
        (13.05, "It is 13.05.", True),
        (13.05, "113.05", False),
        (13.05, "-13.05", False),
        (1_266_871, "1,266,871", True),
        (33, "$33.00", True),
        (3, "Three times", True),
        (3, "twenty-three", False),
        (15, "24-9 is 15", True),
        ("Lima", "**lima**, Peru", True),
        ("Lima", "the climate", False),
        (str.isupper, "YES", True),
        (42, None, False),
    ],
)
def test_a_check_reads_whole_numbers_and_words(expected, answer, passes):
    assert Task("?", expected).passes(answer) is passes


BALL = Task("A bat and a ball cost 110 cents. The bat costs 100 more. How many cents is the ball?", 5)
CAPITAL = Task("What is the capital of Australia?", "Canberra")


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        (BALL, "The ball is 5 cents, not 10."),
        (BALL, "It isn't 10 but 5."),
        (BALL, "It is 5 cents rather than 10."),
        (BALL, "The ball is 5 cents, which makes 110 in all."),
        (BALL, "5 cents (the bat is 105)"),
        (BALL, "110 - 100 = 10.\nHalf of that is 5.\nAsk me another!"),
        (BALL, "I guessed 10. **Answer:**\n\n5\n\nThe bat is then 105."),
        (BALL, "So \\(x = \\boxed{5}\\)"),
        (BALL, "5 cents for one ball"),
        (CAPITAL, "Canberra, not Sydney"),
        (CAPITAL, "Many say Sydney. It is Canberra. It lies inland in Australia."),
        (CAPITAL, "FINAL_ANSWER: Canberra. Sydney is larger than Perth."),
        (Task("What is 1 times 7?", 7), "1 times 7 is 7"),
    ],
)
def test_the_final_value_passes(task, answer):
    assert task.passes(answer)


@pytest.mark.parametrize(
    ("task", "answer"),
    [
        (BALL, "The ball is 10 cents, not 5."),
        (BALL, "The ball is 10 cents and not 5."),
        (BALL, "The ball is 100 cents, not 5."),
        (BALL, "10 cents instead of 5"),
        (BALL, "It is not 5."),
        (BALL, "It is 5. No, 5 is wrong."),
        (BALL, "It is 5. Wait, it is 10."),
        (BALL, "10 or 5"),
        (BALL, "Between 1 and 5 cents"),
        (BALL, "From 1 to 5 cents"),
        (BALL, "10 cents (some say 5)"),
        (BALL, "The answer is 10. I tried 5."),
        (BALL, "I tried 5. FINAL_ANSWER: unknown"),
        (BALL, "Answer:"),
        (CAPITAL, "Sydney, not Canberra"),
        (CAPITAL, "Canberra is not the capital."),
        (CAPITAL, "Canberra, Perth or Sydney"),
        (CAPITAL, "Sydney or Canberra"),
        (CAPITAL, "It is Sydney (some say Canberra)."),
        (CAPITAL, "I thought of Canberra. But it is Sydney."),
    ],
)
def test_a_right_value_said_in_passing_fails(task, answer):
    assert not task.passes(answer)


def test_repeating_the_question_passes_no_task():
    assert len(TASKS) == 24
    assert evaluate(lambda question: question, TASKS + TEST_TASKS).passed == 0


def test_no_test_task_is_one_that_the_lessons_tune_on():
    assert not {task.question for task in TASKS} & {task.question for task in TEST_TASKS}


@pytest.mark.parametrize(
    ("passed", "total", "ends"), [(5, 10, (0.2366, 0.7634)), (0, 8, (0, 0.3244)), (8, 8, (0.6756, 1)), (0, 0, (0, 1))]
)
def test_wilson_interval(passed, total, ends):
    assert interval(passed, total) == pytest.approx(ends, abs=1e-4)


def test_a_report_counts_passes_and_tokens_and_names_the_origin(capsys):
    client, model = scripted(["FINAL_ANSWER: 42"])
    report = evaluate(lambda question: run_agent(question, client=client, model=model, show=False), SUMS)
    assert (report.passed, len(report.failures), len(report.only(needs_tool=True).results)) == (1, 2, 1)
    assert report.tokens == sum(result.run.tokens for result in report.results) > 0
    assert "1 of 3 passed" in repr(report) and "scripted" in repr(report)
    assert capsys.readouterr().out.endswith("[#..]\n")


def test_a_crash_fails_its_task_and_is_shown():
    report = evaluate(lambda question: {"6 x 7?": 42}[question], SUMS)
    assert report.passed == 1
    assert "Crashed on 2 tasks, first with KeyError" in repr(report)


def test_an_interrupt_keeps_the_results_so_far():
    def agent(question):
        if question == "6 x 8?":
            raise KeyboardInterrupt
        return "42"

    assert "only 1 of 3 tasks were tried" in repr(evaluate(agent, SUMS))


def test_a_provider_failure_does_not_lower_the_score():
    client, model = scripted(
        lambda sent: {"content": "FINAL_ANSWER: 42", "finish_reason": "stop" if "7" in sent[1]["content"] else "error"}
    )
    report = evaluate(lambda question: run_agent(question, client=client, model=model, show=False), SUMS)
    assert report.rate[0] == 1
    assert "only 1 of 3" in report.unfinished


def test_a_server_that_ignores_schemas_gives_an_unfinished_report_and_says_so(capsys):
    client, model = scripted(["Not JSON."])
    report = evaluate(lambda question: run_guided_agent(question, [], client=client, model=model, show=False), SUMS)
    assert report.results == []
    assert "only 0 of 3 tasks were tried. Two replies in a row did not fit the schema" in capsys.readouterr().out


def test_a_missing_recording_is_not_a_wrong_answer():
    with pytest.raises(RecordingError):
        evaluate(lambda question: run_agent(question, show=False), SUMS)


@pytest.mark.parametrize(
    ("agent", "tasks"), [("agent", SUMS), (str, []), (str, ["6 x 7?"]), (lambda q: ("answered", "42"), SUMS)]
)
def test_bad_arguments_get_a_clear_error(agent, tasks):
    with pytest.raises(SetupError):
        evaluate(agent, tasks)
