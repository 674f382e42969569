import pytest

from tests.exercises.cells import changed, grade_cell


@pytest.mark.parametrize(
    ("exercise_id", "old", "new", "advice"),
    [
        ("19.1", '!= "answered"', '== "max_turns"', "Every stop but"),
        ("19.1", 'result.startswith("Error")', '"Error" in result', "startswith"),
        ("19.1", "in results)", "in results[-1:])", "every result"),
        ("19.1", ' if message["role"] == "tool"', "", "has no"),
        ("19.2", "assert refunds == []", "pass", "money was paid"),
        ("19.2", '"52" in', '"$52" in', "any way"),
        ("19.2", 'assert run["stop"] == "answered"', "pass", "Half an answer"),
        ("19.2", "order 1001", "that order", "about order 1001"),
        ("19.3", "item.type", 'item["type"]', "objects, not dicts"),
        ("19.3", "call.call_id", "call.id", "not call.id"),
        ("19.3", "items += response.output", "items += calls", "all of response.output"),
        ("19.3", "tools=tools", "tools=schemas", "flat dict"),
        ("19.3", "str(result)", "result", "str()"),
        ("19.3", "responses.create(model=model, input=", "chat.completions.create(model=model, messages=", "chat API"),
    ],
)
def test_a_mistake_gets_its_own_advice(exercise_id, old, new, advice):
    verdict = grade_cell(exercise_id, changed(exercise_id, old, new))
    assert verdict.status != "right"
    assert advice in verdict.message


@pytest.mark.parametrize(
    ("exercise_id", "old", "new"),
    [
        ("19.1", 'result.startswith("Error")', 'result[:5] == "Error"'),
        ("19.2", "refunds == []", "not refunds, 'It paid.'"),
        ("19.3", "items += response.output", "items += [item.model_dump() for item in response.output]"),
        ("19.3", '**schema["function"]', '**schema["function"], "strict": False'),
    ],
)
def test_another_right_answer_is_right(exercise_id, old, new):
    assert grade_cell(exercise_id, changed(exercise_id, old, new)).status == "right"
