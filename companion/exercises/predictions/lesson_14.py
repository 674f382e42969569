from companion.views import Question

QUESTIONS = {
    "14.1": Question(
        "The handbook has about 7,500 words. What happens when we send all of it, with one question?",
        [
            "The model skims it, and finds the part that it needs.",
            "The server refuses it.",
            "The answer is right, but slow.",
        ],
        answer=1,
        why="A model reads every token of a request, and the server has room for only so many. Past that, it stops.",
    ),
    "14.2": Question(
        "We told the second summary to keep every name, day and number. How does it do on the quiz?",
        ["It misses one.", "It gets all four, as the whole history does.", "It does no better than trimming."],
        answer=0,
        why="It kept the two orders, and dropped the parcel. An instruction to keep everything is only a request.",
    ),
}

WHY = (
    "The question and the recent tasks are the same. Only the summary differs, and it is all that is left of the past."
)
