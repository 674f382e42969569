"""What a caller can set. Each option is declared here once, and checked before any call is made."""

import dataclasses
import json
from collections.abc import Callable, Sequence, Set
from difflib import get_close_matches
from inspect import iscoroutinefunction
from typing import Annotated, Any, Literal, Self, get_args, get_type_hints

from openai import OpenAI
from pydantic import AfterValidator, BeforeValidator, ConfigDict, Field, InstanceOf, SkipValidation, ValidationError
from pydantic.dataclasses import dataclass

from companion.agent.run import Run, Step, ToolCall
from companion.errors import SetupError
from companion.wire import Json

_NOT_SETTINGS = {"model", "messages", "tools", "stream", "n", "timeout", "extra_body", "extra_headers"}


def _must(be_right: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def checked(value: Any) -> Any:
        if not be_right(value):
            raise ValueError
        return value

    return checked


_NUMBER = BeforeValidator(_must(lambda value: not isinstance(value, bool | str)))
_NOT_ASYNC = AfterValidator(_must(lambda function: not iscoroutinefunction(function)))
_JSON = AfterValidator(_must(lambda value: json.dumps(value, allow_nan=False, default=lambda _: float("nan"))))
Count = Annotated[int, Field(ge=1), _NUMBER]
Amount = Annotated[float, Field(gt=0, allow_inf_nan=False), _NUMBER]
Rate = Annotated[float, Field(ge=0, allow_inf_nan=False), _NUMBER]
Text = Annotated[str, Field(strict=True), AfterValidator(_must(str.strip))]

_CONFIG = ConfigDict(extra="forbid", defer_build=True)
_COUNT, _SECONDS = "a whole number, 1 or more", "a number of seconds above 0"
_CLIENT = "the first of the two values from `client, model = connect()`"


# The words beside each type finish the sentence "It must be...".
@dataclass(frozen=True, kw_only=True, config=_CONFIG)
class Options:
    """
    client, model: both from `connect()`. Without them, replies are recorded.
    max_turns, token_budget, max_cost, timeout: the run's limits, in calls, tokens, dollars and seconds.
    price: dollars per million tokens in and out, if the model has no list price.
    stuck_threshold: "equal" stops a model that repeats itself exactly, a number uses likeness, and None is off.
    system_prompt, nudge: what the model is told at the start, and after a reply that does nothing.
    history: an earlier run, or a list of messages, to go on from.
    context: a function from messages to messages. It shapes each request, and never the record.
    answer_type: any type that pydantic checks. The parsed answer is `run.value`.
    check: a function of the answer. False, or a complaint in words, sends the model back to work.
    can_give_up: offer the model an honest way out.
    settings: more fields for each request, such as {"temperature": 0}.
    on_step: a function that is given each finished Step.
    stream, show: print text as it arrives; print anything at all.
    """

    client: Annotated[InstanceOf[OpenAI] | None, _CLIENT] = None
    model: Annotated[Text | None, "a model's name"] = None
    max_turns: Annotated[Count, _COUNT] = 10
    token_budget: Annotated[Count | None, _COUNT] = None
    max_cost: Annotated[Amount | None, "a number of dollars above 0"] = None
    price: Annotated[tuple[Rate, Rate] | None, "dollars per million tokens in and out, such as (1.0, 4.0)"] = None
    timeout: Annotated[Amount | None, _SECONDS] = None
    stuck_threshold: Annotated[
        Annotated[Amount, Field(le=1)] | Literal["equal"] | None, 'above 0 and at most 1, or "equal", or None'
    ] = "equal"
    system_prompt: Annotated[Text | None, "some text"] = None
    nudge: Annotated[Text | None, "some text"] = None
    history: Annotated[
        InstanceOf[Run] | list[SkipValidation[Any]] | None,
        "an earlier run, such as Run.load(path), or a list of messages",
    ] = None
    context: Annotated[
        Callable[[list[Json]], list[Json]] | None, _NOT_ASYNC, "a plain function that takes and returns messages"
    ] = None
    answer_type: Annotated[Any, "a type"] = None
    check: Annotated[
        Callable[[str], str | bool | None] | None, _NOT_ASYNC, "a plain function that takes the answer"
    ] = None
    can_give_up: Annotated[bool, "True or False"] = False
    settings: Annotated[dict[str, Any] | None, _JSON, 'a dict of plain values, such as {"temperature": 0}'] = None
    on_step: Annotated[Callable[[Step], object] | None, _NOT_ASYNC, "a plain function that takes a step"] = None
    stream: Annotated[bool, "True or False"] = False
    show: Annotated[bool, "True or False"] = True

    @property
    def key(self) -> str:
        """The client's key, which is hidden wherever it turns up."""
        return self.client.api_key.strip() if self.client else ""

    @classmethod
    def of(cls, **given: Any) -> Self:
        """The options, or else an error that a learner can act on."""
        try:
            options = cls(**given)
        except ValidationError as error:
            name = str(error.errors()[0]["loc"][0])
            raise SetupError(cls._explain(name, given[name])) from None
        if taken := _NOT_SETTINGS & set(options.settings or ()):
            raise SetupError(f"settings cannot hold {min(taken)}. It is for a request's other fields, such as top_p.")
        if options.client is not None and options.model is None:
            raise SetupError("Pass client=client and model=model, both from `client, model = connect()`.")
        return options

    @classmethod
    def _explain(cls, name: str, value: Any) -> str:
        known = [option.name for option in dataclasses.fields(cls)]
        if name in known:
            wanted = get_args(get_type_hints(cls, include_extras=True)[name])[-1]
            return f"{name} must be {wanted}, but it is {value!r:.80}."
        close = get_close_matches(name, known, n=1)
        advice = f"Did you mean {close[0]}?" if close else f"The options are: {', '.join(known)}."
        return f"This agent has no option called {name}. {advice}"


@dataclass(frozen=True, kw_only=True, config=_CONFIG)
class ToolOptions(Options):
    """
    tool_timeout: seconds to wait for each call.
    max_result_chars: a longer result is cut, and says so.
    one_call_per_turn: run only the first call of each reply.
    parallel: run one reply's calls side by side. Safe only if none depends on another.
    needs_approval, approve: the tools that a person must allow, and a function that asks them.
    """

    tool_timeout: Annotated[Amount, _SECONDS] = 30
    max_result_chars: Annotated[Count, _COUNT] = 10_000
    one_call_per_turn: Annotated[bool, "True or False"] = False
    parallel: Annotated[bool, "True or False"] = False
    needs_approval: Annotated[Sequence[Any] | Set[Any], 'a list of tools, such as ["book_flight"]'] = ()
    approve: Annotated[
        Callable[[ToolCall], bool] | None, _NOT_ASYNC, "a plain function that takes a call and returns True or False"
    ] = None
