from companion.views import Question

QUESTIONS = {
    "10.1": Question(
        "The chain fails in three of the worlds. In which one does it leave the traveller worst off?",
        ["sold_out", "empty", "clash"],
        answer=2,
        why="In the other two it fails before anything has happened. In the clash it has already paid for a "
        "flight that the traveller cannot take.",
    ),
}

WHY = (
    "The runs are identical until a tool returns something different. Nothing in our code branches on the"
    " world: the model does, by reading the results."
)
