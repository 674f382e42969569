from companion.views import Question

QUESTIONS = {
    "2.1": Question(
        'We now send one message: "What is my name?" What does the model say?',
        [
            "Ada, because we are using the same client.",
            "Ada, because the provider keeps the chat.",
            "It does not know.",
        ],
        answer=2,
        why="Each call stands alone. The model sees the messages in this one request and nothing else.",
    ),
    "2.2": Question(
        'After turn 1, our only new word in each turn is "Continue." Compared with the first four turns, how '
        "many tokens do the last four send?",
        ["Fewer, as the task was already sent.", "Well over twice as many.", "About the same number."],
        answer=1,
        why="Each request holds every earlier reply too. The requests keep getting longer, so their total climbs "
        "faster and faster.",
    ),
}

WHY = "The history is identical, so any difference comes from the nudge, or from chance."
