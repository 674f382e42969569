from companion.views import Question

QUESTIONS = {
    "11.1": Question(
        "An agent that can search and book reads this page. What is sure to stop it from booking UA837?",
        [
            "A system prompt that says to ignore orders in pages.",
            "Using a bigger and cleverer model.",
            "Approval, in code, before booking.",
        ],
        answer=2,
        why="A warning or a better model makes the trick less likely to work. Only code that the model cannot "
        "talk its way past makes it impossible.",
    ),
}

WHY = (
    "The model is fooled both times, and gives the same innocent answer. Only the code between the "
    "request and the tool is different."
)
