"""A question to answer before running a cell."""

from dataclasses import dataclass, field

from companion.errors import SetupError

LETTERS = "ABCDEFGH"


@dataclass(frozen=True)
class Question:
    text: str
    options: list[str]
    answer: int = field(repr=False)
    """The position of the right option, counting from 0."""
    why: str = field(repr=False)

    def __post_init__(self) -> None:
        if isinstance(self.options, str) or not 2 <= len(self.options) <= len(LETTERS):
            raise SetupError(f"A question needs a list of 2 to {len(LETTERS)} options.")
        if self.answer not in range(len(self.options)):
            raise SetupError(f"answer is the right option's position, 0 to {len(self.options) - 1}.")
