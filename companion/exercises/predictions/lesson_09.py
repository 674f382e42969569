from companion.views import Question

QUESTIONS = {
    "9.1": Question(
        "We send this once, and run no tool. How far does the model's reply go?",
        [
            "It stops after its first Action, and waits.",
            "It says that it has never heard of the Harbour Cup.",
            "It goes on, and writes an Observation itself.",
        ],
        answer=2,
        why="In the example, every Action is followed by an Observation. A model continues patterns, so it writes"
        " one too.",
    ),
}

WHY = (
    "Both make the same hops. ReAct pays for its example on every turn, for its thoughts, and for the "
    "inventions that we cut. In return, you can read why it made each call."
)
