from companion.views import Question

QUESTIONS = {
    "0.1": Question(
        'The course has a recording for "What is 15% of 87?" What happens if you ask for 16%?',
        [
            "You get the reply for 15%, because that is the closest recording.",
            "You get an error that shows how your request differs.",
            "The course works out the sum and writes a reply.",
        ],
        answer=1,
        why="A recording answers one exact request. Handing you a nearby reply would put words in the model's "
        "mouth, so you get an error instead.",
    ),
}

WHY = (
    "Our code does not choose the number of turns. The run ends when the model writes FINAL_ANSWER:, and "
    "for geography it did that in its first reply."
)
