from companion.views import Question

QUESTIONS = {
    "15.1": Question(
        "The handbook has a section that says that dogs are welcome. Where does keyword search put it?",
        ["First, since it is about the same thing.", "Among the best three, but not first.", "Not in the best three."],
        answer=2,
        why='That section never says "puppy" or "bring". With no word in common, it is not a match at all.',
    ),
    "15.2": Question(
        "The handbook never mentions wifi. What does by_meaning return for this question?",
        ["An empty list, since nothing matches.", "Three chunks, as always.", "An error that says so."],
        answer=1,
        why="It sorts every chunk and takes the first three. Some chunk is always the nearest, however far away it is.",
    ),
}

WHY = "The same model and the same prompt. Only the chunks differ, and an answer can be no better than its chunks."
