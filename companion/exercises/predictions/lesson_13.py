from companion.views import Question

QUESTIONS = {
    "13.1": Question(
        "Nothing changes but the temperature, which is now 0. What happens to the score of 5 out of 12?",
        ["It goes up, as the model makes fewer slips.", "It stays at 5.", "It goes down."],
        answer=2,
        why="In the recording it falls to 3. Temperature 0 picks the likeliest words, and those can be wrong. Two of "
        "the first five passes do not come back.",
    ),
    "13.2": Question(
        "The search now admits that it has no page on the capital of Peru. What happens to the score?",
        ["It goes up by one, for the Peru question.", "It stays the same.", "It goes down."],
        answer=1,
        why="In the recording, the Peru question still fails, but in another way. One fault was hiding a second.",
    ),
}

WHY = (
    "Both agents search, and get the same page. The native one goes straight to an answer, and names another "
    "country. The guided one is shown the task again and has to write a thought first, in which it repeats what the "
    "page said. Its answer then follows from its own words."
)
