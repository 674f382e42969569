from companion.views import Question

QUESTIONS = {
    "19.1": Question(
        "We add a sentence to the prompt, and run a test that passed a moment ago. What happens?",
        [
            "It passes, since the recording is still in the folder.",
            "It asks a live model for a new reply.",
            "It fails, and shows the change.",
        ],
        answer=2,
        why="A recording answers one exact request. The old reply is no evidence of what the model would do with the "
        "new prompt, and a plain run never spends, so all that is left is to fail and say why.",
    ),
}

WHY = (
    "A rule in a prompt is a request, and the model decides whether to follow it. A rule in the tool is an if "
    "statement, which runs whatever the model decides."
)
