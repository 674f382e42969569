"""A new user changes the question in lesson 03, and does the first thing that the error suggests."""

import re

import psutil

from companion.cli.notebooks import read_notebook, write_notebook
from tests.local.mirror import Mirror

RECORDED, CHANGED = 'my_agent("What is 15% of 87?")', 'my_agent("What is 20% of 45?", max_turns=3)'


def said(cell):
    return "".join(
        output.get("text") or output.get("evalue") or output.data.get("text/plain", "") for output in cell.outputs
    )


def assert_a_changed_question_gets_a_live_answer(path, run_all, weights, place):
    """`run_all(path, **environment)` gives the notebook as it is after a run that goes on past errors."""
    lesson = read_notebook(path)
    del lesson.cells[[cell.source for cell in lesson.cells].index(RECORDED) + 1 :]
    lesson.cells[-1].source = f"print({CHANGED})\nclient.chat.completions.create(model=model, messages=messages).origin"
    write_notebook(lesson, path)
    with Mirror(weights) as mirror:
        computer = {"HF_ENDPOINT": mirror.url, "HF_HOME": str(place / "hub"), "XDG_CACHE_HOME": str(place / "cache")}
        computer |= {"COMPANION_REPLAY_ONLY": "", "OMP_NUM_THREADS": "1"}  # Beside other tests, threads only wait.
        error = said(run_all(path, **computer).cells[-1])
        old, new = re.search(r"change (connect\(\)) to (connect\(.*?\))", error).groups()
        assert not mirror.gets
        for cell in lesson.cells:
            cell.source = cell.source.replace(f"= {old}", f"= {new}")
        write_notebook(lesson, path)
        try:
            *earlier, asked = [cell for cell in run_all(path, **computer).cells if cell.cell_type == "code"]
        finally:
            for process in psutil.process_iter(["cmdline"]):
                if computer["XDG_CACHE_HOME"] in " ".join(process.info["cmdline"] or []):
                    process.kill()
    print(said(asked))
    assert not [output for cell in [*earlier, asked] for output in cell.outputs if output.output_type == "error"]
    # Nothing was fetched before the new question, and what has a recording is still replayed after it.
    assert "Downloading SmolLM3" in said(asked) and len(mirror.gets) == 1
    assert "turn 1" in said(asked).lower() and said(asked).endswith("'recorded'")
