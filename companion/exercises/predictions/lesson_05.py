from companion.views import Question

QUESTIONS = {
    "5.1": Question(
        "We ask the model to write a haiku, and to count the syllables in each line. What will it report?",
        [
            "The true counts, even if they are not 5, 7 and 5.",
            "Exact counts, which are wrong.",
            "That it is unable to count syllables.",
        ],
        answer=1,
        why="The model writes the kind of text that usually follows a line of haiku. No counting has to happen, "
        "and in the recording all three counts are wrong.",
    ),
    "5.2": Question(
        "In 40 fair draws from 1 to 100, a number rarely comes up more than three times. How often does the "
        "model's favourite come up?",
        ["2 or 3 times, like a fair draw", "About 5 times", "More than 10 times", "All 40 times"],
        answer=2,
        why='The model\'s dice are loaded by what people write, and people who pick a "random" number have favourites.',
    ),
}

WHY = (
    "A lower threshold calls more replies repeats. It stops a runaway sooner, but it is also more likely "
    "to stop a good run whose steps happen to sound alike."
)
