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
    "Both make the same hops. ReAct has a label for its answer, so the model has a plain way to finish. A native "
    "reply is an answer only if it holds no call, and this model kept typing one."
)
