"""Running code as a learner's cell is run: in a namespace of its own."""

from companion.exercises import EXERCISES, Verdict, grade


def function_in(exercise_id: str, cell: str):
    """Run the cell, and give the exercise's function that it defines."""
    namespace = {"__name__": "__main__", "check": lambda *_: None}
    exec(compile(cell, "<cell>", "exec"), namespace)
    return namespace[EXERCISES[exercise_id].name]


def pasted(exercise_id: str):
    """The solution as a learner's own function. Imported, it would earn nothing."""
    return function_in(exercise_id, EXERCISES[exercise_id].solution_cell)


def grade_cell(exercise_id: str, cell: str) -> Verdict:
    return grade(exercise_id, function_in(exercise_id, cell))


def changed(exercise_id: str, old: str, new: str) -> str:
    """The solution's cell, with one thing changed."""
    cell = EXERCISES[exercise_id].solution_cell
    assert old in cell
    return cell.replace(old, new)
