from companion.views import Question

QUESTIONS = {
    "12.1": Question(
        "On the sixteen tasks that need no tool, which design passes the most?",
        ["One call", "The loop", "The loop with tools"],
        answer=0,
        why="In the recording, the simplest design wins on these. More machinery means more ways to go wrong.",
    ),
}

WHY = (
    "In the recording, one call does the sum and says so. The loop finds the right number, but never "
    "writes the marker. The loop with tools gets an exact result for the wrong sum."
)
