from companion.views import Question

QUESTIONS = {
    "16.1": Question(
        'We show the model each of its six programs, and say only "Check your work". What comes back?',
        [
            "Six right programs, since a second look finds the slips.",
            "Mostly the same programs.",
            "Six quite different programs, right or wrong by chance.",
        ],
        answer=1,
        why="The model that checks is the model that wrote, and it knows nothing now that it did not know then.",
    ),
}

WHY = (
    "The model, the question and the evidence are the same. With the broken program in its prompt, the likeliest "
    "way to go on is to copy it, and this small model does. Without it, there is only the evidence to go on."
)
