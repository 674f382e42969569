"""The figures of Part II: an agent that acts."""

from companion.views.diagrams import figure
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED
from companion.views.picture import INK
from companion.views.sketch import Sketch


@figure(height=380)
def tool_call(s: Sketch) -> None:
    """A sequence. Your code sends the model the task and the tools' descriptions. The model asks for a call. Your
    code runs the tool, gets its result, and sends that to the model. The model answers."""
    for x, title, colour in [(85, "Model", BLUE), (350, "Your code", GREY), (615, "Tool", AMBER)]:
        s.line((x, 58), (x, 336), colour=colour, dashed=True)
        s.box(x, 38, (130, 40), title, colour=colour)
    for at, (start, end, words, colour) in enumerate([
        (350, 85, "the task, and the list of tools", GREY),
        (85, 350, '"please call get_weather"', BLUE),
        (350, 615, 'get_weather("Tokyo")', GREY),
        (615, 350, "18 °C, light rain", AMBER),
        (350, 85, "the history, with that result", GREY),
        (85, 350, '"Take an umbrella."', BLUE),
    ]):  # fmt: skip
        y = 100 + 44 * at
        s.arrow((start, y), (end, y), colour=colour)
        s.words(min(start, end) + 22, y - 13, f"{at + 1}.  {words}", color=INK, ha="left", size=13)
    s.caption("The model only asks. Your code runs the tool.")


@figure(height=320)
def react(s: Sketch) -> None:
    """The model writes a Thought and an Action. The reply is cut there, so an Observation that it invents is thrown
    away. Your code runs the action and writes the real Observation, and the loop goes round."""
    for y, label, words, colour in [
        (42, "Thought:", "I need to know who won.", BLUE),
        (90, "Action:", 'search("Harbour Cup winner")', BLUE),
        (168, "Observation:", "a guess, which is thrown away", RED),
        (242, "Observation:", "what the search really found", AMBER),
    ]:
        s.box(380, y, (400, 40), colour=colour, hollow=colour == RED)
        s.heading(194, y, label, ha="left")
        s.words(310, y, words, ha="left", size=13, color=INK)
    s.line((20, 129), (600, 129), colour=RED, dashed=True, width=2)
    s.heading(20, 116, "cut here", ha="left", size=12)
    s.heading(20, 66, "The model writes", ha="left")
    s.words(20, 168, "If it writes on...", ha="left", size=13)
    s.heading(20, 242, "Your code writes", ha="left")
    s.arrow((580, 242), (628, 242), (628, 42), (580, 42))
    s.words(638, 142, "next\nturn", ha="left")
    s.caption("Only your code may write an Observation.")


@figure(height=360)
def three_designs(s: Sketch) -> None:
    """Three designs. In a fixed chain you choose the steps beforehand. In one big plan the model chooses them all
    at once, before any result. In a loop the model chooses each step after seeing the last result."""
    for y, title, detail in [
        (56, "Fixed chain", "you choose the steps,\nbefore the run"),
        (166, "One big plan", "the model chooses once,\nbefore any result"),
        (276, "Loop", "the model chooses again\nafter every result"),
    ]:
        s.heading(20, y - 19, title, ha="left")
        s.words(20, y + 10, detail, ha="left")
    for y in (111, 221):
        s.line((20, y), (680, y), colour=GREY, width=0.5)
    steps = [(385 + 124 * at, "", step, AMBER) for at, step in enumerate(("search", "book", "calendar"))]
    s.chain(56, (94, 44), (261, "Your code", "", GREY), *steps)
    s.chain(166, (94, 44), (261, "Model", "", BLUE), *steps)
    s.box(261, 276, (94, 60), "Model", colour=BLUE)
    s.box(509, 276, (94, 60), detail="any tool", colour=AMBER)
    s.arrow((308, 264), (462, 264))
    s.arrow((462, 288), (308, 288))
    s.words(385, 251, "one step")
    s.words(385, 302, "its result")
    s.arrow((261, 306), (261, 328), (586, 328), colour=GREEN)
    s.box(633, 324, (94, 32), "Answer", colour=GREEN)


@figure(height=330)
def guardrails(s: Sketch) -> None:
    """Four guardrails on the loop. Before the call: budgets. Before a tool: a person's approval. Around a tool:
    a timeout, and errors sent back as results. Before the answer: a success check."""
    s.chain(102, (136, 72), (88, "Budgets", "turns, tokens,\ndollars, time", RED), (258, "Model", "", BLUE),
            (428, "Approval", "a person says\nyes or no", RED))  # fmt: skip
    s.arrow((496, 102), (530, 102))
    s.box(605, 118, (150, 104), colour=RED)
    s.box(605, 98, (120, 40), "Tool", colour=AMBER)
    s.words(605, 144, "a timeout, and\nerrors as results")
    s.arrow((605, 66), (605, 36), (88, 36), (88, 66))
    s.words(346, 23, "the result joins the history")
    s.arrow((258, 138), (258, 204))
    s.words(266, 180, '"done"', ha="left")
    s.box(258, 240, (136, 72), "Success check", "look at the world,\nnot at the claim", RED)
    s.arrow((326, 240), (400, 240), colour=GREEN)
    s.words(361, 227, "passes")
    s.box(455, 240, (110, 48), "Answer", colour=GREEN)
    s.arrow((190, 240), (88, 240), (88, 138))
    s.words(139, 227, "complaint")
    s.caption("Guard four places: before a call, before a tool, around a tool, before the answer.")


@figure(height=210)
def evaluation(s: Sketch) -> None:
    """A fixed set of tasks goes through the agent. Code checks each answer, and the results become a success rate
    with an interval."""
    s.chain(82, (138, 116), (89, "", "", GREY), (263, "", "", BLUE), (437, "", "", AMBER), (611, "", "", GREEN))
    for x, title, detail in [
        (89, "Tasks", "fixed beforehand"),
        (263, "Agent", "one run for each"),
        (437, "Checks", "written in code"),
        (611, "A rate", "with an interval"),
    ]:
        s.heading(x, 100, title)
        s.words(x, 120, detail)
    for y in (46, 58, 70):
        s.line((60, y), (118, y), colour=GREY, width=4)
    s.words(263, 57, "↻", size=40, color=BLUE)
    s.words(437, 58, "✓ ✓ ✗ ✓", size=22, color=INK)
    s.line((570, 58), (652, 58), colour=GREEN, width=2.5)
    for x in (570, 652):
        s.line((x, 50), (x, 66), colour=GREEN, width=2.5)
    s.words(620, 58, "●", size=18, color=GREEN)
    s.caption("One run is an example. Many runs are a measurement.")
