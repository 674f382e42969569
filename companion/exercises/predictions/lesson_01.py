from companion.views import Question

QUESTIONS = {
    "1.1": Question(
        "We send this prompt and our question, in one call. What comes back?",
        ["Some working, but no marker.", "Only the marker and the answer.", "Some working, and then the marker."],
        answer=0,
        why="In the recording, the model writes one step and stops, just as the method line asks. It is waiting "
        "to be told to continue.",
    ),
}

WHY = "With no signal there can be no marker. With no method, the model does everything in one reply."
