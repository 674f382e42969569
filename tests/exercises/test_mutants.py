"""No small change to a solution passes its check, unless it is listed as still being a right answer.

`equivalent/lesson_NN.txt` has a line for each such change, as this test prints it, below a `#` line that says why.
"""

from pathlib import Path

import pytest

from companion.exercises import EXERCISES, watchdog
from tests.exercises.cells import grade_cell
from tests.exercises.mutants import mutants


def listed_as_equivalent(exercise):
    path = Path(__file__).parent / "equivalent" / f"lesson_{exercise.lesson:02}.txt"
    lines = path.read_text(encoding="utf-8").splitlines() if path.exists() else []
    return {line for line in lines if line.startswith(f"{exercise.id}: ")}


@pytest.mark.parametrize("exercise", EXERCISES.values(), ids=EXERCISES)
def test_only_an_equivalent_change_passes(exercise, monkeypatch):
    monkeypatch.setattr(watchdog, "MOST_LINES", 50_000)
    changed = list(mutants(exercise.solution_cell))
    assert changed
    passed = {f"{exercise.id}: {name}" for name, cell in changed if grade_cell(exercise.id, cell).status == "right"}
    listed = listed_as_equivalent(exercise)
    assert passed <= listed, "\n".join(["Mend the check, or list these as equivalent:", *sorted(passed - listed)])
    assert listed <= passed, "\n".join(["These no longer pass. Take them off the list:", *sorted(listed - passed)])
