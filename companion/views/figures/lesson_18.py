"""The figures of lesson 18."""

from companion.views.diagrams import figure
from companion.views.markup import AMBER, BLUE, GREY, RED
from companion.views.sketch import Sketch


@figure(height=260)
def mcp(s: Sketch) -> None:
    """Your loop stands between the model and an MCP server. It talks to the model with the chat API, as before. It
    asks the server for a list of tools and for calls, and gets descriptions and results."""
    s.box(80, 105, (120, 120), "Model", colour=BLUE)
    s.box(340, 105, (130, 120), "Your loop", "checks, timeout\nand approval", colour=GREY)
    s.box(615, 105, (130, 120), "MCP server", "someone else's\nprogram", colour=AMBER)
    for near, far, out, back in [
        (275, 140, "messages, tools", "a call to make"),
        (405, 550, "list, call", "tools, results"),
    ]:
        s.arrow((near, 85), (far, 85))
        s.words((near + far) / 2, 70, out)
        s.arrow((far, 125), (near, 125))
        s.words((near + far) / 2, 142, back)
    s.heading(207, 185, "chat API", size=12)
    s.heading(477, 185, "MCP", size=12)
    s.caption("The model never meets the server. Everything passes through your loop.")


@figure(height=290)
def three_ingredients(s: Sketch) -> None:
    """Private data and untrusted text both flow into one agent, and the agent has a way to send. Together the three
    let a stranger's words carry the data out."""
    s.box(120, 60, (200, 70), "Private data", "notes, orders, files", colour=GREY)
    s.box(120, 180, (200, 70), "Untrusted text", "pages, mail, descriptions", colour=RED)
    s.box(350, 120, (120, 70), "One agent", colour=BLUE)
    s.box(580, 120, (200, 70), "A way to send", "a message, a web address,\nan argument", colour=AMBER)
    s.arrow((220, 60), (350, 60), (350, 85))
    s.arrow((220, 180), (350, 180), (350, 155), colour=RED)
    s.arrow((410, 120), (480, 120), colour=RED)
    s.caption("With all three, a stranger can ask for your data and get it. Take one away.")
