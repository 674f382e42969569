from companion.views import Question

QUESTIONS = {
    "7.1": Question(
        'After each turn, the agent is told "Continue." How does this run go?',
        [
            "One turn for each part, and then it finishes.",
            "It keeps on revising, until a guard stops it.",
            "It finishes in the first turn.",
        ],
        answer=1,
        why='A trip can always be improved, and "Continue." sounds like a request for more. In the recording, the'
        " model never decides that it has done enough.",
    ),
}

WHY = (
    "The longer nudge costs more per turn and far less per run, because it gives the model a test for "
    "being finished, at the moment when it has to decide."
)
