"""Lesson 15: retrieval."""

from collections.abc import Callable

from openai import OpenAI

from companion import run_tool_agent, tool_call
from companion.exercises.attempt import Attempt
from companion.exercises.exercise import exercise
from companion.exercises.stage import Stage
from companion.exercises.values import written
from companion.models.scripted import Line

PASSAGES = {
    "dogs": ["Dogs are welcome. They must be on a lead.", "The cat is called Sprocket."],
    "parking": ["Parking is free for 45 minutes. There are three bays."],
}


def split_words(text: str, size: int, overlap: int) -> list[str]:
    words, pieces = text.split(), []
    for start in range(0, len(words), size - overlap):
        pieces.append(" ".join(words[start : start + size]))
        if start + size >= len(words):
            break
    return pieces


@exercise(
    "15.1",
    "Chunks with no headings",
    split_words,
    'text.split() gives the words, and " ".join(words[start : start + size]) makes one chunk.',
    "Each chunk starts size - overlap words after the one before: range(0, len(words), size - overlap).",
    "After you append a chunk, leave the loop if start + size >= len(words).",
)
def _split_words(attempt: Attempt) -> None:
    shared = "Each chunk begins with the last `overlap` words of the one before, so step by size - overlap."
    too_many = "The last chunk holds nothing new. Stop as soon as a chunk has reached the last word."
    attempt.expect(("a b c d", 2, 0), ["a b", "c d"], "Cut after every `size` words, and join each chunk with spaces.")
    attempt.expect(("a b c d e", 2, 0), ["a b", "c d", "e"], "The last chunk may be short. No word may be lost.")
    attempt.expect(("a b c d e f", 3, 1), ["a b c", "c d e", "e f"], shared)
    attempt.expect(("a b c d e", 3, 1), ["a b c", "c d e"], shared, (["a b c", "c d e", "e"], too_many))
    attempt.expect(("a b c d e f g", 5, 3), ["a b c d e", "c d e f g"], too_many)
    attempt.expect(("one\n\ntwo  three", 2, 0), ["one two", "three"], "Split at any white space, with text.split().")
    attempt.expect(("short", 4, 2), ["short"], "A text of few words is still one chunk.")
    attempt.expect(("", 3, 1), [], "A text with no words has no chunks.")


def merge_results(first: list[str], second: list[str], k: int) -> list[str]:
    merged = []
    for place in range(max(len(first), len(second))):
        for results in (first, second):
            if place < len(results) and results[place] not in merged:
                merged.append(results[place])
    return merged[:k]


@exercise(
    "15.2",
    "Use both searches",
    merge_results,
    "Loop over the places 0, 1, 2 and so on. At each place, look at first and then at second.",
    "One list may be shorter, so test place < len(results) before you read results[place].",
    "Append a chunk only if it is not in merged yet. Cut the list to k at the very end.",
)
def _merge_results(attempt: Attempt) -> None:
    turns = "Take the best of first, then the best of second, then the next of each."
    once = "A chunk that both searches found is kept once, where it first comes."
    rest = "When one list runs out, go on with the other."
    attempt.expect((["a", "b"], ["x", "y"], 4), ["a", "x", "b", "y"], turns)
    attempt.expect((["d", "c"], ["z", "y"], 3), ["d", "z", "c"], f"{turns} Return at most k chunks.")
    attempt.expect((["a", "b", "c"], ["b", "a", "x"], 9), ["a", "b", "c", "x"], once)
    attempt.expect((["a", "b", "c"], ["a", "b", "x"], 3), ["a", "b", "c"], "Cut to k after dropping the repeats.")
    attempt.expect((["a", "b", "c"], ["a", "x", "y"], 3), ["a", "b", "x"], f"{once} A repeat uses up that list's turn.")
    attempt.expect((["a"], ["x", "y", "z"], 9), ["a", "x", "y", "z"], rest)
    attempt.expect((["a", "b", "c"], [], 2), ["a", "b"], rest)


def quoting_agent(client: OpenAI, model: str, question: str, search: Callable[[str], list[str]]) -> str | None:
    seen = []

    def search_documents(query: str) -> str:
        """Search the documents."""
        passages = search(query)
        seen.extend(passages)
        return "\n\n".join(passages)

    def is_quoted(answer: str) -> str | None:
        if any(answer in passage for passage in seen):
            return None
        return "Those words are not in any search result. Copy one sentence exactly."

    task = f"{question} Reply with the sentence that says so, copied exactly."
    run = run_tool_agent(task, [search_documents], client=client, model=model, check=is_quoted)
    return run.answer


@exercise(
    "15.3",
    "An agent that must quote",
    quoting_agent,
    "Start with an empty list inside quoting_agent. The tool can add every passage that it finds to that list.",
    "Write a second inner function, of the answer. It returns None to accept it, or a complaint. Pass it as check=.",
    "The test is any(answer in passage for passage in seen).",
    starter='''\
def search_documents(query: str):
    """Search the documents."""
    return "\\n\\n".join(search(query))

task = f"{question} Reply with the sentence that says so, copied exactly."
run = run_tool_agent(task, [search_documents], client=client, model=model)
return run.answer''',
)
def _quoting_agent(attempt: Attempt) -> None:
    question, lead, free = "What are the rules?", "They must be on a lead.", "Parking is free for 45 minutes."
    dogs, parking = (tool_call("search_documents", query=query) for query in PASSAGES)
    cases: list[tuple[list[Line], str]] = [
        ([dogs, lead], "This sentence is a part of a passage that was found, so accept it."),
        ([dogs, "Dogs are banned.", lead], "The first answer is in no passage. Send it back, with check=."),
        ([dogs, "The cat is called Sprocket."], "Accept a quotation from any of the passages, not only the first."),
        ([dogs, parking, lead], "Keep the passages of every search in this run, not only the last."),
        ([parking, lead, free], "Accept only what this run has found. Make the list inside your function."),
        ([free, parking, free], "The first answer came before any search, so nothing backs it. Send it back."),
    ]
    for script, advice in cases:
        stage = Stage(attempt, script, question)
        got = stage.call(question, lambda query: list(PASSAGES.get(query, [])))
        if got != script[-1] and attempt.watchdog.last_error:
            raise attempt.watchdog.last_error  # From the tool or the check. The loop caught it.
        attempt.compare(got, script[-1], advice)
        stage.require_calls(len(script), advice)
        if script[0] is dogs:
            said, advice = stage.last_said(2), "The tool must still return the passages, or the model cannot read them."
            attempt.require(all(text in said for text in PASSAGES["dogs"]), "both passages", written(said), advice)
