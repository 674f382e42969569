from companion.views import Question

QUESTIONS = {
    "6.1": Question(
        'JSON mode is on, but the system prompt only says "Reply in JSON." What comes back?',
        [
            "JSON with thought, action and answer.",
            "Plain prose, since the prompt names no keys.",
            "JSON with keys of the model's choosing.",
        ],
        answer=2,
        why="JSON mode promises only that the text will parse. It knows nothing about the keys that your code needs.",
    ),
}

WHY = (
    "JSON needs a longer prompt, and repeats its keys in every reply. The prompt also changes how the "
    "model paces itself, and each extra turn resends everything."
)
