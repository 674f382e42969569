"""Running code as a learner's cell is run: in a namespace of its own."""

from companion.exercises import EXERCISES, Verdict, grade


def grade_cell(exercise_id: str, cell: str) -> Verdict:
    """Run the cell, and grade the function that it defines."""
    namespace = {"__name__": "__main__", "check": lambda *_: None}
    exec(compile(cell, "<cell>", "exec"), namespace)
    return grade(exercise_id, namespace[EXERCISES[exercise_id].name])


def changed(exercise_id: str, old: str, new: str) -> str:
    """The solution's cell, with one thing changed."""
    cell = EXERCISES[exercise_id].solution_cell
    assert old in cell
    return cell.replace(old, new)
