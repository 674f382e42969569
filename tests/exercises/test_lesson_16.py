import pytest

from tests.exercises.cells import changed, grade_cell


@pytest.mark.parametrize(
    ("id", "old", "new", "advice"),
    [
        ("16.1", '{"orders": nameless}', '{"orders": orders}', "can still see the customer"),
        ("16.1", 'key != "customer"', 'key in ("id", "total")', "every key but customer"),
        ("16.1", "    sandbox =", '    [order.pop("customer") for order in orders]\n    sandbox =', "caller's table"),
        ("16.2", "in tests:", "in tests[:2]:", "empty table"),
        ("16.2", "printed != expected", "expected not in printed", "310 is not 31"),
        ("16.2", "except CodeError", "except KeyError", "Catch CodeError"),
        ("16.2", 'Sandbox({"orders": table}).run(code)', 'exec(code, {"orders": table})', "Never run"),
        ("16.3", "reply in seen", "reply in seen[-1:]", "every earlier reply"),
        ("16.3", '"content": fault', '"content": "Check your work."', "no new evidence"),
    ],
)
def test_a_wrong_answer_gets_advice_about_what_is_wrong(id, old, new, advice):
    verdict = grade_cell(id, changed(id, old, new))
    assert verdict.status != "right"
    assert advice in verdict.message


def test_a_complaint_may_be_in_any_words():
    cell = changed(
        "16.2", "Your code printed {printed}, but the right answer is {expected}.", "{expected!r} != {printed!r}"
    )
    assert grade_cell("16.2", cell).status == "right"
