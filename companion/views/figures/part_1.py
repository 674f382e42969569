"""The figures of Part I: an agent that thinks."""

from companion.views.diagrams import figure
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED
from companion.views.picture import INK, SOFT_INK
from companion.views.sketch import Sketch


@figure(height=280)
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


@figure(height=494)
def course_map(s: Sketch) -> None:
    """Part I, an agent that thinks: 00 start here, 01 prompt, 02 history, 03 loop, 04 termination, 05 failures,
    06 JSON, 07 Tokyo. Part II, an agent that acts: 08 tools, 09 ReAct, 10 adapting, 11 guardrails, 12 measure.
    Part III, an agent for real work: 13 improve, 14 memory, 15 retrieval, 16 code, 17 planning, 18 MCP, 19 ship."""

    def lessons(y: int, first: int, names: str, colour: str, across: int = 4) -> None:
        pitch, titles = 684 / across, names.split(", ")
        boxes = [(8 + pitch * (at + 0.5), f"{first + at:02}", title, colour) for at, title in enumerate(titles)]
        s.chain(y, (pitch - 24, 52), *boxes)

    def next_row(y: int) -> None:
        s.arrow((606, y + 26), (606, y + 38), (94, y + 38), (94, y + 56))

    s.heading(20, 24, "Part I: an agent that thinks", ha="left")
    lessons(66, 0, "Start here, The prompt, The history, The loop", BLUE)
    next_row(66)
    lessons(148, 4, "How a run ends, Failures, JSON steps, A trip to Tokyo", BLUE)
    s.heading(20, 214, "Part II: an agent that acts", ha="left")
    lessons(256, 8, "Tools, ReAct, Adapting, Guardrails, Measure it", AMBER, across=5)
    s.heading(20, 322, "Part III: an agent for real work", ha="left")
    lessons(364, 13, "Improve it, Memory, Your documents, Code", GREEN)
    next_row(364)
    lessons(446, 17, "Planning, MCP, Ship it", GREEN)


@figure(height=280)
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


@figure(height=240)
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


@figure(height=320)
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


@figure(height=340)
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


@figure(height=340)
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


@figure(height=280)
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


@figure(height=330)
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


@figure(height=320)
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
