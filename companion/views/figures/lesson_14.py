"""The figures of lesson 14."""

from companion.views.diagrams import figure
from companion.views.markup import AMBER, BLUE, GREEN, GREY
from companion.views.sketch import Sketch


@figure(height=290)
def record_and_window(s: Sketch) -> None:
    """The record holds the system prompt and all five tasks. A context function chooses from it, and the request
    holds only the system prompt and the last two tasks. The record is not changed."""
    names = ["System", "Task 1", "Task 2", "Task 3", "Task 4", "Task 5"]
    s.heading(20, 56, "The record", ha="left")
    s.heading(20, 206, "The request", ha="left")
    for at, name in enumerate(names):
        x, kept = 180 + 92 * at, at in (0, 4, 5)
        colour = BLUE if at else GREY
        s.box(x, 56, (82, 44), detail=name, colour=colour)
        s.box(x, 206, (82, 44), detail=name if kept else "left out", colour=colour, hollow=not kept)
        if kept:
            s.arrow((x, 149), (x, 184))
        s.arrow((x, 78), (x, 113))
    s.box(410, 131, (542, 36), "your context function", colour=AMBER)
    s.caption("Keep everything. Send what this turn needs.")


@figure(height=250)
def notes_outlive_runs(s: Sketch) -> None:
    """On Monday a run calls the remember tool, which writes to a file. The run and its history end. On Friday a new
    run starts empty, and your code reads the file into its prompt."""
    s.box(110, 100, (170, 90), "Monday's run", "its history ends\nwith the kernel", BLUE)
    s.box(350, 100, (130, 90), "notes.db", "a file,\nwhich stays", GREEN)
    s.box(590, 100, (170, 90), "Friday's run", "starts with\nno history", BLUE)
    s.arrow((195, 100), (285, 100))
    s.arrow((415, 100), (505, 100))
    s.words(240, 76, "a tool\nwrites")
    s.words(460, 76, "your code\nreads")
    s.caption("A note counts only once it is back in the window.")
