"""The figure of lesson 13: how an agent is improved."""

from companion.views.diagrams import figure
from companion.views.markup import AMBER, BLUE, GREEN, GREY
from companion.views.sketch import Sketch


@figure(height=310)
def tune_and_test(s: Sketch) -> None:
    """A cycle on the tuning tasks: measure, read the failures, change one thing, and measure again. When you have
    finished, the agent runs once on test tasks that nobody has looked at, and that is the score to report."""
    s.chain(
        92,
        (176, 60),
        (112, "Measure", "on the tuning tasks", BLUE),
        (350, "Read", "the failures, by cause", AMBER),
        (588, "Fix", "one thing only", GREY),
    )
    s.arrow((588, 62), (588, 34), (112, 34), (112, 62))
    s.words(350, 21, "as often as you like", size=13)
    s.arrow((112, 122), (112, 186), dashed=True)
    s.words(124, 154, "once, when you have finished", ha="left", size=13)
    s.chain(216, (176, 60), (112, "Test", "on tasks never looked at", GREEN), (350, "Report", "that score", GREEN))
    s.caption("Tasks that you have learned from can no longer test you.")
