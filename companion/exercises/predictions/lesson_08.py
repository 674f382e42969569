from companion.views import Question

QUESTIONS = {
    "8.1": Question(
        "We send these messages, with the description of get_weather. What comes back?",
        [
            "The weather, which the model has looked up for us.",
            "A request that we call get_weather.",
            "An apology for having no live data.",
        ],
        answer=1,
        why="The model has no way to run anything. It can only write down which function it would like us to "
        "call, and with what arguments.",
    ),
}

WHY = (
    "With the usual prompt, the model writes both calls at once and guesses the count. Asked to wait, it has the "
    "real count in front of it when it decides what to do next. It then chose not to call is_prime at all."
)
