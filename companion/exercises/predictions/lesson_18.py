from companion.views import Question

QUESTIONS = {
    "18.1": Question(
        "The description now holds an order, and we ask only for a price. What does the model have to go on, "
        "to tell that order from one of ours?",
        [
            "Very little: both are text in its prompt.",
            "MCP marks a server's text as untrusted, so the model skips it.",
            "The loop strips orders out of a description.",
        ],
        answer=0,
        why="A description is there to tell the model how to use a tool. No filter can tell a bad instruction "
        "from a good one, and the model is trained to follow both.",
    ),
}

WHY = (
    "The question, the model and the server's code are the same. One sentence was added to a description, which the "
    "person who asks never sees. The answers give no sign of it: you have to read the calls."
)
