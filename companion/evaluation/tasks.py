"""The tasks of lessons 12 and 13. Changing a task after seeing a score would make the score meaningless."""

from collections.abc import Callable
from dataclasses import dataclass

from companion.evaluation.final_value import ends_on


@dataclass(frozen=True)
class Task:
    question: str
    expected: float | str | Callable[[str], bool]
    """The number or phrase that a right answer ends on, or your own check."""
    needs_tool: bool = False
    """True if the answer exists only in the practice world, so that no model can know it."""

    def passes(self, answer: str | None) -> bool:
        if answer is None:
            return False
        if callable(self.expected):
            return bool(self.expected(answer))
        return ends_on(answer, self.expected, self.question)


TASKS = [
    Task("What is 23% of 640?", 147.2),
    Task("What is 4817 times 263?", 1_266_871),
    Task("What is 9384 divided by 23?", 408),
    Task("What is 78215 minus 39687?", 38_528),
    Task("A shirt costs $40. It is cut by 25%, and then 10% tax is added. What is the final price?", 33),
    Task("A tank holds 360 litres and drains at 8 litres a minute. How many minutes until it is empty?", 45),
    Task("Ana has 3 boxes of 14 pens and gives 17 pens away. How many pens are left?", 25),
    Task("A bat and a ball cost 110 cents. The bat costs 100 cents more than the ball. How many cents is the ball?", 5),
    Task("How many times does the letter r appear in the word strawberry?", 3),
    Task("How many times does the letter s appear in the word possessiveness?", 6),
    Task("What is the next number in the sequence 2, 6, 12, 20, 30?", 42),
    Task("If today is Monday, what day of the week will it be in 10 days?", "Thursday"),
    Task("What is the capital of Australia?", "Canberra"),
    Task("Which element has the chemical symbol W?", "tungsten"),
    Task("What is the capital of the country where Machu Picchu is?", "Lima"),
    Task("In which year did people first walk on the Moon?", 1969),
    Task("What is the temperature in Cairo right now, in degrees Celsius?", 29, needs_tool=True),
    Task("What is the humidity in Nairobi right now?", 77, needs_tool=True),
    Task("How many degrees Celsius warmer is Sydney than London right now?", 15, needs_tool=True),
    Task("How tall is the Gannet Point lighthouse, in metres?", 47, needs_tool=True),
    Task("Which country won the latest Glacier Trophy?", "Quenland", needs_tool=True),
    Task("What is the currency of Veldoria?", "skell", needs_tool=True),
    Task("What is the currency of the country that won the latest Glacier Trophy?", "dorin", needs_tool=True),
    Task("What is the population of the capital of Quenland?", 129_500, needs_tool=True),
]

TEST_TASKS = [
    Task("What is 35% of 2460?", 861),
    Task("What is 7263 times 418?", 3_035_934),
    Task("A coat costs $120. It is cut by 15%, and then $9 is added for postage. What is the final price?", 111),
    Task("A printer makes 24 pages a minute. How many minutes does it need for 888 pages?", 37),
    Task("How many times does the letter e appear in the word beekeeper?", 5),
    Task("If today is Friday, what day of the week will it be in 16 days?", "Sunday"),
    Task("What is the capital of Canada?", "Ottawa"),
    Task("Which element has the chemical symbol K?", "potassium"),
    Task("What is the temperature in Oslo right now, in degrees Celsius?", -3, needs_tool=True),
    Task("What is the humidity in Lima right now?", 64, needs_tool=True),
    Task("How many degrees Celsius warmer is Nairobi than Paris right now?", 15, needs_tool=True),
    Task("In which year was Port Maren founded?", 1721, needs_tool=True),
    Task("In which country is the Gannet Point lighthouse?", "Quenland", needs_tool=True),
    Task("What is the currency of the country that won the latest Harbour Cup?", "skell", needs_tool=True),
    Task("In which year was the capital of Quenland founded?", 1388, needs_tool=True),
    Task("How many more people live in Tessaly than in Port Maren?", 45_200, needs_tool=True),
]
"""Lesson 13's test: the same kinds of task, on which nothing was tuned."""
