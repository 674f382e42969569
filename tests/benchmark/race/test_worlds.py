"""The race's marking can be passed, and can be failed."""

import pytest

from tests.benchmark.race.task import states
from tests.benchmark.race.worlds import WORLDS

EVERY_TASK = pytest.mark.parametrize(
    ("world", "task"),
    [
        pytest.param(world, task, id=f"{name}-{number}")
        for name, world in WORLDS.items()
        for number, task in enumerate(world.tasks)
    ],
)


@EVERY_TASK
def test_the_reference_solution_passes(world, task):
    state, answer = world.solved(task)
    assert world.fault(task, state, str(answer)) is None
    assert (state != world.start) == (task.kind == "act")


@EVERY_TASK
def test_doing_nothing_fails(world, task):
    for answer in ("Done.", task.text, None):
        assert world.fault(task, world.fresh()[0], answer)


@EVERY_TASK
def test_the_right_answer_fails_after_another_tasks_act(world, task):
    right, answer = world.solved(task)
    wrong = [state for other in world.tasks if (state := world.solved(other)[0]) != right]
    assert len(wrong) >= 8
    assert all(world.fault(task, state, str(answer)) for state in wrong)


@pytest.mark.parametrize(
    ("answer", "value", "rivals", "passes"),
    [
        ("It costs $1,534.00.", 1534, (), True),
        ("He has three days.", 3, (), True),
        ("It weighs 23kg", 23, (), True),
        ("Parcel PX23", 23, (), False),
        ("It is 14.5", 14, (), False),
        ("1987, well before 2004", 1987, (2004,), True),
        ("Of 2004 and 1987, the older is 1987", 1987, (2004,), True),
        ("Atlas, Birch or Coral", "Birch", ("Atlas", "Coral"), False),
        ("The first shelf", "Fir", (), False),
    ],
)
def test_what_an_answer_states(answer, value, rivals, passes):
    assert states(answer, value, rivals) == passes
