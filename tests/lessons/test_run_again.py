"""Each lesson run, and then run again with every cell twice, with a log of the recordings that it asks for."""

import copy
import os
import re

import pytest
from nbformat.v4 import new_code_cell

from companion.cli.notebooks import choose_lessons, notebook_client, read_notebook
from companion.cli.recording_sets import unused_recordings
from companion.models.recordings import SHIPPED, Recordings
from companion.models.replay_log import ReplayLog
from tests.lessons.reading import printed, prose

LESSONS = choose_lessons([])
each_lesson = pytest.mark.parametrize("path", LESSONS, ids=lambda path: path.stem)


@pytest.fixture(scope="module")
def run_again(tmp_path_factory):
    done = {}

    def run(path):
        if path not in done:
            folder, notebook = tmp_path_factory.mktemp("lesson"), read_notebook(path)
            again = [copy.deepcopy(cell) for cell in notebook.cells for _ in range(2)]
            # Only the first run is logged: lesson 19 keeps what it has recorded, and then asks for less.
            notebook.cells += [new_code_cell("del __import__('os').environ['COMPANION_REPLAY_LOG']"), *again]
            log = folder / "log"
            notebook_client(notebook, folder).execute(env=os.environ | {"COMPANION_REPLAY_LOG": str(log)})
            done[path] = again, log
        return done[path]

    return run


@each_lesson
def test_a_cell_that_is_run_again_prints_what_was_saved(path, run_again):
    again, _ = run_again(path)
    assert printed(again[::2]) == printed(read_notebook(path).cells)
    assert printed(again[1::2]) == printed(read_notebook(path).cells)


@each_lesson
def test_it_makes_as_many_calls_as_it_says(path, run_again):
    _, log = run_again(path)
    stated = re.search(r"(\d+) model calls", prose(read_notebook(path)))
    assert stated, 'Say in the title cell how many calls the lesson makes, as in "12 model calls".'
    assert len(log.read_text(encoding="utf-8").splitlines()) == int(stated[1])


def test_no_recording_is_unused(run_again):
    used = {name for path in LESSONS for name in ReplayLog.read(run_again(path)[1]).used}
    assert unused_recordings(Recordings(SHIPPED), used) == []
