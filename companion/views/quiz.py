"""Predict, then reveal."""

from functools import partial

from companion.errors import SetupError
from companion.views.markup import AMBER, GREEN, GREY, band, folded, frame, row, text
from companion.views.panel import Panel, Screen, button, side_by_side, stack
from companion.views.question import LETTERS, Question


def ask(question: Question) -> Panel:
    """Show a question. Its answer stays hidden until the learner has chosen."""
    if not isinstance(question, Question):
        raise SetupError(f"ask() takes a Question(text, options, answer, why), not a {type(question).__name__}.")
    options = dict(zip(LETTERS, question.options, strict=False))
    right = LETTERS[question.answer]
    posed = band("Predict") + text(question.text) + "".join(_option(*option) for option in options.items())
    reveal = row("answer", f"{right}. {options[right]}", GREEN) + row("why", question.why, GREY)
    verdict = Screen()

    def choose(letter: str) -> None:
        if letter == right:
            verdict.show(row("right", f"You chose {letter}.", GREEN) + row("why", question.why, GREY))
        else:
            verdict.show(row("not quite", f"You chose {letter}.", AMBER) + reveal)

    buttons = [button(letter, partial(choose, letter)) for letter in options]
    plain = [f"Predict: {question.text}", *(f"  {letter}. {option}" for letter, option in options.items())]
    return Panel(
        frame(posed, folded("Choose one, then open the answer", reveal)),
        "\n".join(plain),
        stack(Screen(posed).widget, side_by_side(Screen("Your prediction:").widget, *buttons), verdict.widget),
    )


def _option(letter: str, option: str) -> str:
    return f'<div style="display:flex;margin:4px 8px"><b style="min-width:1.8em">{letter}</b>{text(option)}</div>'
