from companion.views import Question

QUESTIONS = {
    "3.1": Question(
        "We run the same task with max_turns=1. What does my_agent return?",
        ["'13.05', because the model works it out in turn 1.", "None.", "The whole text of the first reply."],
        answer=1,
        why="The model does work it out in turn 1, but it does not write the marker. Our code looks for the "
        "marker and nothing else, so the turns run out.",
    ),
}

WHY = (
    "The model cannot see the cap, so the first two turns are the same. With a cap of 2 you pay for both "
    "of them, and get no answer."
)
