"""Reading the one value that an answer ends on, so that a right value said in passing earns nothing."""

import math
import re

_SMALL = ["zero", "one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"]
_DIGITS = re.compile(r"(?:(?<!\w)-)?(?:\d{1,3}(?:,\d{3})+(?!\d)|\d+)(?:\.\d+)?")
_NAME = re.compile(r"(?<=[\w,:] )[A-Z]\w+")
_MARKER = re.compile(r"answer(?: is\b:?|:)|\\boxed", re.IGNORECASE)
_SENTENCE_END = re.compile(r"(?<=[.!?])\s+|\n")
_ASIDE = re.compile(r"\([^()]*\)")
_CLAUSE_END = re.compile(r"[,;:]\s|\s(?=(?:but|so|because|since|and not|rather than|instead of)\b)", re.IGNORECASE)
_DENIAL = re.compile(r"\b(?:not|cannot|never|wrong|incorrect|rather than|instead of)\b|n['’]t\b", re.IGNORECASE)
_CHOICE = re.compile(r"\b(?:or|between)\b|\d to \d", re.IGNORECASE)


def ends_on(answer: str, expected: float | str, question: str) -> bool:
    """Whether the last sentence that holds a value states `expected`. A marker such as "Answer:" names the sentence."""
    *before_marker, text = _MARKER.split(answer.replace("−", "-").replace("**", ""))
    sentences = [sentence for sentence in _SENTENCE_END.split(text) if re.search(r"\w", sentence)]
    for sentence in reversed(sentences[:1] if before_marker else sentences):
        for words in (_ASIDE.sub("", sentence), sentence):
            stated = ", ".join(clause for clause in _CLAUSE_END.split(words) if not _DENIAL.search(clause))
            if isinstance(expected, str):
                if _has_phrase(words, expected):
                    return _has_phrase(stated, expected) and not _is_one_choice(stated, expected)
                if any(not _has_phrase(question, name) for name in _NAME.findall(stated)):
                    return False
            elif numbers := _new_numbers(stated, question, expected):
                rivals = numbers if _CHOICE.search(stated) else numbers[-1:]
                return all(math.isclose(number, expected) for number in rivals)
            elif expected in _new_numbers(words, question, expected):
                return False
    return False


def _new_numbers(text: str, question: str, expected: float) -> list[float]:
    """An answer may repeat the question's numbers, as in "25 are left after giving 17 away"."""
    given = set(_numbers(question)) - {expected}
    return [number for number in _numbers(text) if number not in given]


def _numbers(text: str) -> list[float]:
    digits = [float(found.replace(",", "")) for found in _DIGITS.findall(text)]
    return digits or [_SMALL.index(word) for word in re.findall(r"[\w-]+", text.lower()) if word in _SMALL]


def _has_phrase(text: str, phrase: str) -> bool:
    return re.search(rf"(?<!\w){re.escape(phrase)}(?!\w)", text, re.IGNORECASE) is not None


def _is_one_choice(text: str, phrase: str) -> bool:
    phrase = re.escape(phrase)
    return re.search(rf"\bor {phrase}|{phrase}(?:, \w+)*,? or\b", text, re.IGNORECASE) is not None
