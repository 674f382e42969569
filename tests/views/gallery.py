"""A notebook with one of each view, full of text that a page could mistake for HTML or maths."""

from pathlib import Path

from nbformat import NotebookNode, v4

from companion.cli.notebooks import for_reading, notebook_client
from tests.views.helpers import AWKWARD, RUNAWAY

OPENING = f"""\
from companion import run_agent, run_tool_agent, scripted, tool_call
from companion.views import *

def echo(words: str) -> str:
    return words

text = {AWKWARD!r}
client, model = scripted([tool_call("echo", words=text), text])
run = run_tool_agent(text, [echo], client=client, model=model, show=False)
client, model = scripted({RUNAWAY!r})
runaway = run_agent("Go on", client=client, model=model, max_turns=14, stuck_threshold=None, show=False)
run"""
WIDGETS = [
    "play(run)",
    "guard_lab(runaway)",
    "parser_playground()",
    "be_the_model(text, [echo])",
    'compare({text: run, "runaway": runaway, "plain": "Just text"}, explanation="That is why.")',
    'ask(Question(text, [text, "Neither"], 1, "Because of this."))',
]
OTHERS = ["table([{text: text}])", 'diagram("cycle")']


def gallery(folder: Path) -> NotebookNode:
    """Run, and then saved as a lesson is."""
    notebook = v4.new_notebook(cells=[v4.new_code_cell(code) for code in [OPENING, *WIDGETS, *OTHERS]])
    notebook.metadata["kernelspec"] = {"name": "python3", "display_name": "Python 3", "language": "python"}
    return for_reading(notebook_client(notebook, folder).execute())
