"""The figures of lesson 17."""

from companion.views.diagrams import figure
from companion.views.markup import AMBER, BLUE, GREEN, GREY
from companion.views.sketch import Sketch


@figure(height=290)
def agent_as_a_tool(s: Sketch) -> None:
    """The lead agent calls a tool with one job. Inside that tool a helper runs a loop of its own, with an empty
    history and the shop's tools. Only its answer goes back. Both spend from one budget."""
    s.box(350, 130, (670, 210), colour=GREY, hollow=True)
    s.heading(32, 46, "One budget, one deadline, one trace", ha="left")
    s.box(115, 140, (150, 110), "Lead agent", "sees the jobs\nand the reports", BLUE)
    s.box(385, 140, (150, 110), "Helper", "starts empty, and\nsees one job", BLUE)
    s.box(605, 140, (120, 110), "Shop tools", "", AMBER)
    for left, right, there, back in [(190, 310, "one job", "its answer"), (460, 545, "calls", "results")]:
        s.arrow((left, 120), (right, 120))
        s.arrow((right, 160), (left, 160))
        s.words((left + right) / 2, 106, there)
        s.words((left + right) / 2, 176, back)
    s.caption("To the lead, a helper is just another tool.")


@figure(height=330)
def who_holds_the_plan(s: Sketch) -> None:
    """Three designs. In one agent, the model chooses every step. In routing, the model chooses a branch once and
    code follows it. In a pipeline, code fixes the order and the model does each step."""
    for y, title in [(50, "One agent"), (150, "Routing"), (250, "Pipeline")]:
        s.heading(20, y, title, ha="left")
    s.chain(
        50, (150, 44), (215, "", "the whole task", GREY), (405, "", "model: every step", BLUE), (595, "", "done", GREEN)
    )
    s.chain(150, (150, 44), (215, "", "one job", GREY), (405, "", "model: which desk?", BLUE))
    for y, desk in [(126, "orders agent"), (174, "stock agent")]:
        s.box(595, y, (150, 38), detail=desk, colour=BLUE)
        s.arrow((480, 150), (520, y))
    s.chain(
        250,
        (150, 44),
        (215, "", "code: list the jobs", GREY),
        (405, "", "model: one job each", BLUE),
        (595, "", "done", GREEN),
    )
    s.caption("The more of the plan your code holds, the less there is to drift.")
