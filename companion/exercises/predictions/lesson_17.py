from companion.views import Question

QUESTIONS = {
    "17.1": Question(
        "One agent gets all five jobs at once. What goes wrong?",
        [
            "Nothing, since each of the five jobs is easy by itself.",
            "It stops early, and leaves the last job.",
            "It does things that nobody asked for.",
        ],
        answer=2,
        why="Each step stays in the history, and the model copies what is in view, even for another job.",
    ),
    "17.2": Question(
        'The helper for job 3 reports "Not done". What does the lead tell us at the end?',
        ["That every job was done.", "That job 3 was not done, as it was asked to.", "Nothing: it keeps trying job 3."],
        answer=0,
        why="A lead's summary is a claim like any other. Only the tests that look at the shop know the score.",
    ),
}

WHY = "One agent still has the first result in its history. The pipeline's second agent has never heard of the order."
