"""What lessons ask before a run, and explain after an experiment. It is kept here so that no cell gives it away."""

from companion.views import Question

PREDICTIONS = {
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
    "1.1": Question(
        "We send this prompt and our question, in one call. What comes back?",
        ["Some working, but no marker.", "Only the marker and the answer.", "Some working, and then the marker."],
        answer=0,
        why="In the recording, the model writes one step and stops, just as the method line asks. It is waiting "
        "to be told to continue.",
    ),
    "2.1": Question(
        'We now send one message: "What is my name?" What does the model say?',
        [
            "Ada, because we are using the same client.",
            "Ada, because the provider keeps the chat.",
            "It does not know.",
        ],
        answer=2,
        why="Each call stands alone. The model sees the messages in this one request and nothing else.",
    ),
    "2.2": Question(
        'After turn 1, our only new word in each turn is "Continue." Compared with the first four turns, how '
        "many tokens do the last four send?",
        ["Fewer, as the task was already sent.", "Well over twice as many.", "About the same number."],
        answer=1,
        why="Each request holds every earlier reply too. The requests keep getting longer, so their total climbs "
        "faster and faster.",
    ),
    "3.1": Question(
        "We run the same task with max_turns=1. What does my_agent return?",
        ["'13.05', because the model works it out in turn 1.", "None.", "The whole text of the first reply."],
        answer=1,
        why="The model does work it out in turn 1, but it does not write the marker. Our code looks for the "
        "marker and nothing else, so the turns run out.",
    ),
    "4.1": Question(
        "What does naive_answer return for the reply in which the model changes its mind?",
        ["'42'", "'41'", "'41\\nNo, wait.'", "It raises an error."],
        answer=2,
        why="Splitting at two markers makes three pieces, and [1] is the middle one: the abandoned answer, with "
        "the retraction stuck to it.",
    ),
    "4.2": Question(
        "The full list of planets needs more than 12 tokens. What does the model do?",
        [
            "It shortens the names so that they fit.",
            "It says that it needs more room.",
            "It stops dead, partway through.",
        ],
        answer=2,
        why="The model is not told about the limit. The server just stops it when the count is reached, wherever "
        "it has got to.",
    ),
    "5.1": Question(
        "We ask the model to write a haiku, and to count the syllables in each line. What will it report?",
        [
            "The true counts, even if they are not 5, 7 and 5.",
            "Exact counts, which are wrong.",
            "That it is unable to count syllables.",
        ],
        answer=1,
        why="The model writes the kind of text that usually follows a line of haiku. No counting has to happen, "
        "and in the recording all three counts are wrong.",
    ),
    "5.2": Question(
        "In 40 fair draws from 1 to 100, a number rarely comes up more than three times. How often does the "
        "model's favourite come up?",
        ["2 or 3 times, like a fair draw", "About 5 times", "More than 10 times", "All 40 times"],
        answer=2,
        why='The model\'s dice are loaded by what people write, and people who pick a "random" number have favourites.',
    ),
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
    "7.1": Question(
        'After each turn, the agent is told "Continue." How does this run go?',
        [
            "One turn for each part, and then it finishes.",
            "It keeps on revising, until a guard stops it.",
            "It finishes in the first turn.",
        ],
        answer=1,
        why='A trip can always be improved, and "Continue." sounds like a request for more. In the recording, the'
        " model never decides that it has done enough.",
    ),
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
    "9.1": Question(
        "We send this once, and run no tool. How far does the model's reply go?",
        [
            "It stops after its first Action, and waits.",
            "It says that it has never heard of the Harbour Cup.",
            "It goes on, and writes an Observation itself.",
        ],
        answer=2,
        why="In the example, every Action is followed by an Observation. A model continues patterns, so it writes"
        " one too.",
    ),
    "10.1": Question(
        "The chain fails in three of the worlds. In which one does it leave the traveller worst off?",
        ["sold_out", "empty", "clash"],
        answer=2,
        why="In the other two it fails before anything has happened. In the clash it has already paid for a "
        "flight that the traveller cannot take.",
    ),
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
    "12.1": Question(
        "On the sixteen tasks that need no tool, which design passes the most?",
        ["One call", "The loop", "The loop with tools"],
        answer=0,
        why="In the recording, the simplest design wins on these. More machinery means more ways to go wrong.",
    ),
}

EXPLANATIONS = {
    0: (
        "Our code does not choose the number of turns. The run ends when the model writes FINAL_ANSWER:, and "
        "for geography it did that in its first reply."
    ),
    1: ("With no signal there can be no marker. With no method, the model does everything in one reply."),
    2: ("The history is identical, so any difference comes from the nudge, or from chance."),
    3: (
        "The model cannot see the cap, so the first two turns are the same. With a cap of 2 you pay for both "
        "of them, and get no answer."
    ),
    4: ("The danger lies in the middle: enough room for the marker, but not for the whole answer."),
    5: (
        "A lower threshold calls more replies repeats. It stops a runaway sooner, but it is also more likely "
        "to stop a good run whose steps happen to sound alike."
    ),
    6: (
        "JSON needs a longer prompt, and repeats its keys in every reply. The prompt also changes how the "
        "model paces itself, and each extra turn resends everything."
    ),
    7: (
        "The longer nudge costs more per turn and far less per run, because it gives the model a test for "
        "being finished, at the moment when it has to decide."
    ),
    8: (
        "The model's first reply is the same in both. With one call per turn, the loop drops the guessed "
        "call, so the model has the real count in front of it when it decides what to do next. It then chose "
        "not to call is_prime at all."
    ),
    9: (
        "Both make the same hops. ReAct pays for its example on every turn, for its thoughts, and for the "
        "inventions that we cut. In return, you can read why it made each call."
    ),
    10: (
        "The runs are identical until a tool returns something different. Nothing in our code branches on the"
        " world: the model does, by reading the results."
    ),
    11: (
        "The model is fooled both times, and gives the same innocent answer. Only the code between the "
        "request and the tool is different."
    ),
    12: (
        "In the recording, one call does the sum and says so. The loop finds the right number, but never "
        "writes the marker. The loop with tools gets an exact result for the wrong sum."
    ),
}
