"""The figures of lesson 15: retrieval."""

from companion.views.diagrams import figure
from companion.views.markup import AMBER, BLUE, GREEN, GREY
from companion.views.picture import INK
from companion.views.sketch import Sketch


@figure(height=300)
def retrieval(s: Sketch) -> None:
    """Once, the documents are cut into chunks and put in an index. For each question, a search of that index picks a
    few chunks, and the model answers from the question and those chunks."""
    s.heading(20, 22, "Once", ha="left")
    s.chain(70, (124, 56), (82, "Documents", "too long to send", GREY), (260, "Chunks", "one topic each", GREY))
    s.box(440, 70, (124, 56), "Index", "words, or vectors", AMBER)
    s.arrow((322, 70), (378, 70))
    s.heading(20, 152, "For each question", ha="left")
    s.chain(
        200,
        (124, 56),
        (82, "Question", "", GREY),
        (260, "Search", "picks a few", AMBER),
        (440, "Model", "reads only those", BLUE),
        (618, "Answer", "", GREEN),
    )
    s.arrow((440, 98), (440, 135), (260, 135), (260, 172), colour=AMBER)
    s.caption("If the search misses the right chunk, the model never sees it.")


@figure(height=300)
def meaning_as_direction(s: Sketch) -> None:
    """A sketch of three vectors as arrows from one point. Those for "a sofa" and "a couch" point almost the same way,
    so their similarity is near 1. The one for "a tax form" points elsewhere, so its similarity to them is near 0."""
    for x, y, words, colour in [
        (470, 170, "a sofa", BLUE),
        (479, 218, "a couch", BLUE),
        (240, 30, "a tax form", AMBER),
    ]:
        s.arrow((260, 240), (x, y), colour=colour)
        s.words(x + 12, y, f'"{words}"', ha="left", size=13, color=INK)
    s.words(560, 194, "a small angle:\nsimilarity near 1", ha="left")
    s.words(272, 130, "a right angle:\nsimilarity near 0", ha="left")
    s.caption("A sketch in 2 dimensions. The real vectors have hundreds.")
