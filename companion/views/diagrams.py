"""The course's figures. Each function draws one, and its docstring is the alt text."""

from collections.abc import Callable
from functools import cache
from inspect import getdoc

from companion.errors import SetupError
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED
from companion.views.picture import INK, SOFT_INK, Picture, picture
from companion.views.sketch import Sketch

Drawing = Callable[[Sketch], None]
DIAGRAMS: dict[str, tuple[Drawing, int]] = {}


def diagram(name: str) -> Picture:
    """One of the course's figures, such as "cycle"."""
    if not isinstance(name, str) or name not in DIAGRAMS:
        raise SetupError(f"There is no diagram called {name!r:.40}. Choose from: {', '.join(DIAGRAMS)}.")
    return _drawn(name)


@cache
def _drawn(name: str) -> Picture:
    draw, height = DIAGRAMS[name]
    return picture(lambda figure: draw(Sketch(figure)), height, f"Diagram. {' '.join((getdoc(draw) or '').split())}")


def _figure(height: int) -> Callable[[Drawing], Drawing]:
    """Offer a drawing under its function's name."""

    def add(draw: Drawing) -> Drawing:
        DIAGRAMS[draw.__name__] = draw, height
        return draw

    return add


@_figure(height=280)
def cycle(s: Sketch) -> None:
    """A task enters a loop of four phases: perceive (read the history), think (the model writes a reply),
    act (your code does what it asks) and observe (add the result to the history). An answer leaves it."""
    size = (170, 72)
    s.chain(62, size, (228, "Perceive", "read the task and\nthe history so far", GREY),
            (468, "Think", "the model writes\nits next step", BLUE))  # fmt: skip
    s.box(468, 192, size, "Act", "your code does\nwhat the step asks", AMBER)
    s.box(228, 192, size, "Observe", "add the result\nto the history")
    s.arrow((468, 98), (468, 156))
    s.arrow((383, 192), (313, 192))
    s.arrow((228, 156), (228, 98))
    s.words(348, 127, "once round is one turn", style="italic")
    s.box(58, 62, (76, 40), "Task", hollow=True)
    s.arrow((96, 62), (143, 62))
    s.arrow((553, 192), (604, 192), colour=GREEN)
    s.words(577, 179, "done")
    s.box(644, 192, (80, 40), "Answer", colour=GREEN)
    s.caption("An agent is a model in a loop.")


@_figure(height=330)
def course_map(s: Sketch) -> None:
    """Part I, an agent that thinks: 00 start here, 01 prompt, 02 history, 03 loop, 04 termination, 05 failures,
    06 JSON, 07 Tokyo. Part II, an agent that acts: 08 tools, 09 ReAct, 10 adapting, 11 guardrails, 12 measure."""

    def lessons(y: int, first: int, names: str, colour: str) -> None:
        titles = names.split(", ")
        pitch = 684 / len(titles)
        boxes = [(8 + pitch * (at + 0.5), f"{first + at:02}", title, colour) for at, title in enumerate(titles)]
        s.chain(y, (pitch - 24, 52), *boxes)

    s.heading(20, 26, "Part I: an agent that thinks", ha="left")
    lessons(72, 0, "Start here, The prompt, The history, The loop", BLUE)
    s.arrow((606, 98), (606, 111), (94, 111), (94, 132))
    lessons(158, 4, "How a run ends, Failures, JSON steps, A trip to Tokyo", BLUE)
    s.heading(20, 230, "Part II: an agent that acts", ha="left")
    lessons(276, 8, "Tools, ReAct, Adapting, Guardrails, Measure it", AMBER)


@_figure(height=280)
def origins(s: Sketch) -> None:
    """Your code calls the openai SDK, whose replies come from one of three places: recorded (a real model said it
    earlier), scripted (written to stage a fault) or live (a model answers now)."""
    s.chain(126, (130, 64), (85, "Your code", "", GREY), (260, "openai SDK", "the real one", GREY))
    for y, title, detail, colour in [
        (50, "Recorded", "a real model said it earlier; no key", BLUE),
        (126, "Scripted", "written to stage a fault; no model", AMBER),
        (202, "Live", "a model answers now; may cost money", GREEN),
    ]:
        s.box(545, y, (270, 60), title, detail, colour)
        s.arrow((325, 126), (365, 126), (365, y), (410, y))
    s.caption("The code is the same for all three, and every reply says which it is.")


@_figure(height=240)
def one_call(s: Sketch) -> None:
    """A system message (how to behave) and a user message (the task) go to the model. One assistant message
    comes back."""
    s.box(125, 106, (210, 172), hollow=True)
    s.words(125, 38, "the messages you send")
    s.box(125, 83, (184, 54), "system", "how to behave")
    s.box(125, 149, (184, 54), "user", "the task")
    s.arrow((230, 106), (290, 106))
    s.box(360, 106, (140, 90), "Model", "writes what\ncomes next", BLUE)
    s.arrow((430, 106), (490, 106))
    s.box(585, 106, (190, 54), "assistant", "the reply", BLUE)
    s.caption("A list of messages goes in. One message comes out.")


@_figure(height=320)
def history(s: Sketch) -> None:
    """Three requests, of 2, 4 and 6 messages. Each sends all the earlier messages again, and adds two new ones:
    the model's last reply and "Continue."."""
    messages = ["system: the prompt", "user: the task", "assistant: step 1", "user: Continue."]
    messages += ["assistant: step 2", "user: Continue."]
    for turn, x in enumerate((120, 350, 580), start=1):
        s.heading(x, 26, f"Request {turn}")
        for at, message in enumerate(messages[: 2 * turn]):
            y, is_new = 62 + 38 * at, at >= 2 * turn - 2
            s.box(x, y, (196, 30), colour=BLUE if is_new else GREY, hollow=not is_new)
            s.words(x - 88, y, message, ha="left", color=INK if is_new else SOFT_INK)
            s.words(x + 88, y, "new" if is_new else "again", ha="right", size=11, weight="bold" if is_new else "normal")
    s.arrow((218, 81), (252, 81))
    s.arrow((448, 119), (482, 119))
    s.caption("The model remembers nothing, so each request sends everything again.")


@_figure(height=340)
def loop(s: Sketch) -> None:
    """A flow chart. Send the history. If the reply has the marker, return the answer. If not, append the reply and
    "Continue.", and go round again while there are turns left. With none left, stop with no answer."""
    size = (170, 60)
    s.box(110, 92, size, "Send the history", "get one reply", BLUE)
    s.box(350, 92, size, "Marker in it?", "FINAL_ANSWER:", AMBER)
    s.box(595, 92, size, "Return the answer", colour=GREEN)
    s.box(350, 196, size, "Append", 'the reply, "Continue."')
    s.box(110, 196, size, "Turns left?", "max_turns", AMBER)
    s.box(110, 294, (170, 48), "Stop: no answer", colour=RED)
    s.words(110, 20, "system prompt and task")
    s.arrow((110, 32), (110, 62))
    s.arrow((195, 92), (265, 92))
    s.arrow((435, 92), (510, 92))
    s.arrow((350, 122), (350, 166))
    s.arrow((265, 196), (195, 196))
    s.arrow((110, 166), (110, 122))
    s.arrow((110, 226), (110, 270))
    for x, y, word in [(470, 79, "yes"), (368, 142, "no"), (131, 146, "yes"), (128, 246, "no")]:
        s.words(x, y, word, color=INK)


@_figure(height=340)
def stops(s: Sketch) -> None:
    """The ways out of a run. Only answered gives an answer. With max_turns, budget, timeout, stuck, cut_off,
    refused, error, gave_up or interrupted, the answer is None."""
    s.box(66, 150, (92, 60), "A run", "ends", BLUE)
    s.arrow((112, 150), (136, 150), (136, 48), (170, 48))
    s.box(340, 48, (340, 52), "answered", "a whole answer came back", GREEN)
    s.arrow((510, 48), (556, 48), colour=GREEN)
    s.box(618, 48, (124, 52), "The answer", "as text", GREEN)
    for y, title, detail in [
        (126, "max_turns, budget, timeout, stuck", "one of your guards stopped it"),
        (192, "cut_off, refused, error", "no usable reply came back"),
        (258, "gave_up, interrupted", "the agent, or you, called it off"),
    ]:
        s.arrow((136, 150), (136, y), (170, y))
        s.box(340, y, (340, 52), title, detail)
        s.arrow((510, y), (533, y), (533, 192), (556, 192))
    s.box(618, 192, (124, 52), "None", "and a reason", RED)
    s.caption("A failure can never pass for an answer.")


@_figure(height=280)
def guards(s: Sketch) -> None:
    """Before each call the run passes four gates: timeout, stuck, turn cap and budget. Any one of them can stop it
    with a reason. After the call, the loop returns to the first gate."""
    gates = [("Timeout", "time left?"), ("Stuck", "still moving?"), ("Turn cap", "turns left?")]
    gates += [("Budget", "tokens left?")]
    boxes = [(74 + 138 * at, title, detail, AMBER) for at, (title, detail) in enumerate(gates)]
    s.chain(102, (108, 64), *boxes, (626, "Call", "the model", BLUE))
    s.arrow((626, 70), (626, 36), (74, 36), (74, 70))
    s.words(350, 23, "no answer yet: go round again")
    for x, *_ in boxes:
        s.arrow((x, 134), (x, 182), colour=RED)
        s.words(x + 17, 155, "no")
    s.box(281, 204, (522, 44), "Stop, and say which guard it was", colour=RED)
    s.caption("Every guard is checked before the call, while the money is still unspent.")


@_figure(height=330)
def json_step(s: Sketch) -> None:
    """A reply is checked twice: is it JSON, and has it the right shape? A no sends a correction back to the model.
    Then its action is read: continue goes round again, and finish gives the answer."""
    s.chain(112, (130, 64), (85, "Reply", "from the model", BLUE), (261, "Is it JSON?", "it parses", AMBER),
            (438, "Right shape?", "keys and values", AMBER), (615, "Action", "which is it?", GREY))  # fmt: skip
    s.arrow((615, 80), (615, 40), (85, 40), (85, 80))
    s.words(350, 27, '"continue": ask for the next step')
    s.arrow((615, 144), (615, 212), colour=GREEN)
    s.words(623, 176, '"finish"', ha="left")
    s.box(615, 240, (130, 56), "Answer", colour=GREEN)
    for x in (261, 438):
        s.words(x + 88, 99, "yes")
        s.arrow((x, 144), (x, 212), colour=RED)
        s.words(x + 17, 176, "no")
    s.box(350, 240, (307, 56), "Send a correction", "say what was wrong, and ask again", RED)
    s.arrow((196, 240), (85, 240), (85, 144), colour=RED)
    s.caption("Valid JSON is not yet the right shape, so check both.")


@_figure(height=320)
def gaps(s: Sketch) -> None:
    """The loop, with five things missing around it: tools, memory, planning, safety and self-correction."""
    for x, y, title, detail, start, end in [
        (120, 56, "Tools", "it can only write text", (220, 70), (290, 112)),
        (580, 56, "Memory", "each run starts blank", (480, 70), (410, 112)),
        (120, 176, "Planning", "it sees one step ahead", (220, 170), (270, 160)),
        (580, 176, "Safety", "nothing vets the task", (480, 170), (430, 160)),
        (350, 264, "Self-correction", "nothing checks the answer", (350, 232), (350, 184)),
    ]:
        s.line(start, end, colour=GREY, dashed=True)
        s.box(x, y, (200, 64), title, detail, RED, hollow=True)
    s.box(350, 144, (160, 80), "Your loop", "prompt, history\nand guards", BLUE)
    s.words(350, 56, "what is still missing", style="italic")


@_figure(height=380)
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


@_figure(height=320)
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


@_figure(height=360)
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


@_figure(height=330)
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


@_figure(height=210)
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
