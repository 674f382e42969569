"""The figures of lesson 19."""

from companion.views.diagrams import figure
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED
from companion.views.sketch import Sketch


@figure(height=280)
def handed_a_client(s: Sketch) -> None:
    """Two callers hand a client to the same function, answer. In the shop, main hands it one that reaches a live
    model. In a test, the recorded fixture hands it one that reads recordings."""
    s.box(350, 120, (150, 150), "answer()", "the same code\nin both", GREY)
    for y, caller, where, reply, cost, colour in [
        (72, "main()", "in the shop", "A live model", "paid for, and varies", BLUE),
        (168, "A test", "on any computer", "Recordings", "free, and the same", GREEN),
    ]:
        s.box(100, y, (160, 56), caller, where, colour)
        s.arrow((180, y), (275, y), colour=colour)
        s.words(227, y - 13, "a client")
        s.arrow((425, y), (520, y), colour=colour)
        s.words(472, y - 13, "requests")
        s.box(600, y, (160, 56), reply, cost, colour)
    s.caption("The agent is handed its client, so it cannot tell a test from a working day.")


@figure(height=230)
def failure_to_test(s: Sketch) -> None:
    """A cycle of four steps. Run and log every run. Read the log, and find a failure. Write it as a test, which
    fails. Fix the cause, and the test passes. Then run again, with the test kept."""
    s.chain(
        60,
        (136, 64),
        (92, "Run", "and log every run", BLUE),
        (264, "Read", "find a failure", AMBER),
        (436, "Write a test", "watch it fail", RED),
        (608, "Fix", "watch it pass", GREEN),
    )
    s.arrow((608, 92), (608, 140), (92, 140), (92, 92))
    s.words(350, 126, "ship again, and keep the test")
    s.caption("A failure that has become a test cannot come back unnoticed.")
