from companion.views import Question

QUESTIONS = {
    "4.1": Question(
        "What does naive_answer return for the reply in which the model changes its mind?",
        ["'42'", "'41'", "'41\\nNo, wait.'", "It raises an error."],
        answer=2,
        why="Splitting at two markers makes three pieces, and [1] is the middle one: the abandoned answer, with "
        "the retraction stuck to it.",
    ),
    "4.2": Question(
        "The full list of planets needs more than 12 tokens. What does the model do?",
        [
            "It shortens the names so that they fit.",
            "It says that it needs more room.",
            "It stops dead, partway through.",
        ],
        answer=2,
        why="The model is not told about the limit. The server just stops it when the count is reached, wherever "
        "it has got to.",
    ),
}

WHY = "The danger lies in the middle: enough room for the marker, but not for the whole answer."
