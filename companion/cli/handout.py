"""`companion handout`: the notebook that students get for a file of private exercises."""

import ast
import inspect
import textwrap
from argparse import ArgumentParser, Namespace
from dataclasses import asdict
from pathlib import Path

from nbformat import NotebookNode
from nbformat.v4 import new_code_cell, new_markdown_cell, new_notebook

from companion.cli.exports import is_setup
from companion.cli.folders import make_folder
from companion.cli.notebooks import LESSONS, notebooks_in, read_notebook, write_notebook
from companion.errors import SetupError
from companion.marking.private import Assignment, PrivateExercise, load_assignments
from companion.text import count, say

HOW = (
    "Replace each `...` with your code, and run its cell. The check under it tries the examples. Marking also tries "
    "cases that you cannot see, so follow every rule of the task. Hand in this notebook."
)
SCRIPTS = " In an example, `*Script(...)` stands for a `client` and a `model` that give those replies in turn."


def configure(parser: ArgumentParser) -> None:
    parser.add_argument("exercises", type=Path, metavar="FILE", help="your Python file of private exercises")
    parser.add_argument("out", type=Path, nargs="?", metavar="OUT", help="the notebook (default: FILE, as .ipynb)")
    parser.epilog = "The handout holds each task, a starter and the examples: no solution, rule or hidden case."


def run(args: Namespace) -> int:
    [assignment] = load_assignments([args.exercises])
    target = args.out or args.exercises.with_suffix(".ipynb")
    if target.suffix != ".ipynb":
        target /= f"{assignment.name}.ipynb"
    notebook = handout(assignment)
    if target.exists() and _sources(read_notebook(target)) != _sources(notebook):
        raise SetupError(f"{target} exists, and may hold someone's work. Delete it, or give another name.")
    make_folder(target.parent)
    write_notebook(notebook, target)
    say(f"Wrote {target}, with {count(len(assignment.exercises), 'exercise')}. Keep {args.exercises} to yourself.")
    return 0


def _sources(notebook: NotebookNode) -> list[str]:
    return [cell.source for cell in notebook.cells]


def handout(assignment: Assignment) -> NotebookNode:
    lesson = read_notebook(notebooks_in(LESSONS)[0])
    title, _, introduction = (assignment.introduction or assignment.name).partition("\n")
    scripted = any("Script(" in case.arguments for each in assignment.exercises for case in each.examples)
    opening = [f"# {title.lstrip('# ')}", introduction.strip(), HOW + SCRIPTS * scripted]
    cells = [
        new_markdown_cell("\n\n".join(filter(None, opening))),
        *filter(is_setup, lesson.cells),
        new_code_cell("from companion.marking import check_examples"),
    ]
    for exercise in assignment.exercises:
        cells.append(new_markdown_cell(f"## Exercise {exercise.id}: {exercise.title}"))
        cells.append(new_code_cell(f"{_starter(exercise)}\n\n\n{_check(exercise)}", metadata={"tags": ["exercise"]}))
    for cell in filter(is_setup, cells):
        cell.outputs, cell.execution_count = [], None
    metadata = {"kernelspec": lesson.metadata.get("kernelspec", {}), "companion": {"lesson": assignment.name}}
    notebook: NotebookNode = new_notebook(cells=cells, metadata=metadata)
    return notebook


def _starter(exercise: PrivateExercise) -> str:
    """Without the annotations, which may need imports, and with each default as its value."""
    parameters = inspect.signature(exercise.solution).parameters.values()
    bare = inspect.Signature([parameter.replace(annotation=parameter.empty) for parameter in parameters])
    function = ast.parse(f"def {exercise.name}{bare}: ...").body[0]
    assert isinstance(function, ast.FunctionDef)
    task = textwrap.indent(inspect.getdoc(exercise.solution) or "", "    ").lstrip()
    function.body.insert(0, ast.Expr(ast.Constant(task + "\n    " * ("\n" in task))))
    return ast.unparse(function)


def _check(exercise: PrivateExercise) -> str:
    lines = []
    for expected in exercise.expected[: len(exercise.examples)]:
        said = {name: value for name, value in asdict(expected).items() if value or name == "arguments"}
        lines.append(f"    {said if expected.raises else {'arguments': '', 'returns': expected.returns} | said},")
    return "\n".join([f'check_examples("{exercise.id}", {exercise.name}, [', *lines, "])"])
