"""The figures of lesson 16."""

from companion.views.diagrams import figure
from companion.views.markup import AMBER, BLUE, GREEN, GREY, RED
from companion.views.sketch import Sketch


@figure(height=300)
def sandbox(s: Sketch) -> None:
    """Your notebook passes the model's code and a copy of the orders into a sandbox, and gets back only printed text
    or an error. A wall stands between the sandbox and your files, keys and network."""
    s.box(95, 125, (150, 130), "Your notebook", "the model's code\nis only text here", colour=GREY)
    s.box(400, 125, (150, 130), "Sandbox", "another process,\nwith limits on\ntime and memory", colour=AMBER)
    s.arrow((170, 100), (325, 100))
    s.words(247, 76, "the code, and a\ncopy of the orders")
    s.arrow((325, 150), (170, 150))
    s.words(247, 174, "printed text,\nor an error")
    s.line((515, 30), (515, 220), colour=RED, width=4)
    for y, title in [(60, "Your files"), (125, "Your keys"), (190, "The network")]:
        s.box(615, y, (130, 44), title, colour=RED, hollow=True)
    s.caption("The code can reach what you hand in, and nothing else.")


@figure(height=280)
def evidence(s: Sketch) -> None:
    """The model writes code, which is run on a test table. If it prints the known answer, it is run on the real
    orders. If not, the error or the wrong result goes back to the model."""
    s.chain(
        80,
        (160, 76),
        (110, "Model", "writes the code", BLUE),
        (350, "Test table", "five orders, and\nan answer you know", AMBER),
        (590, "Real orders", "the answer\nthat you want", GREEN),
    )
    s.words(470, 66, "passes")
    s.arrow((350, 118), (350, 175), (110, 175), (110, 118), colour=RED)
    s.words(230, 194, "fails: the error, or what it printed")
    s.caption("Each time round, the model learns something that it did not know.")
