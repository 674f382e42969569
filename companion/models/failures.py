"""A live server's failures, each as one short message with the cause and the next step."""

import json
import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import openai

from companion.errors import ProviderError
from companion.models.providers import Provider
from companion.models.transport import http
from companion.text import one_line
from companion.wire import Json, error_of, error_text

_SDK_ERRORS: dict[int, type[openai.APIStatusError]] = {
    400: openai.BadRequestError,
    401: openai.AuthenticationError,
    403: openai.PermissionDeniedError,
    404: openai.NotFoundError,
    429: openai.RateLimitError,
}

_DAILY = re.compile(r"per[ _-]?day", re.IGNORECASE)
_TOO_LONG = re.compile(
    r"context[ _](size|length|window|limit)|(prompt|input) is too long|exceeds the maximum number of tokens",
    re.IGNORECASE,
)
_NO_MODEL = re.compile(
    r"model.*(not found|not exist|no longer|retired|deprecated)|(unknown|no such) model", re.IGNORECASE
)
_NO_PAGE = re.compile(r"not found|\b(404|url|route|path|POST|GET)\b", re.IGNORECASE)


@dataclass
class Failure:
    error: ProviderError
    passes: str = ""
    """If it can pass by itself: what to tell the learner while waiting."""
    wait: float | None = None
    """How long the server asked us to wait."""
    is_free: bool = False
    """True if the request never arrived or was turned away, so that nobody bills for it."""


@cache
def _short(sdk_error: type[Exception]) -> Any:
    """The SDK's own error, so that `except openai.RateLimitError` works, with our short traceback."""
    return type(sdk_error.__name__, (ProviderError, sdk_error), {})


def unreachable(error: Exception, request: http.Request, provider: Provider) -> Failure:
    address = request.url.netloc.decode()
    if isinstance(error, http.ReadTimeout):  # Not retried: the server may still be working, and billing.
        late = _short(openai.APITimeoutError)(request)
        late.message = f"{address} took too long to reply. Try again, or choose a smaller model."
        late.args = (late.message,)
        return Failure(late)
    if re.search(r"\bSSL\b|certificate", str(error)) and isinstance(error, http.ConnectError):
        message = f"No secure connection to {address} could be made. Check https:// or http://, or try another network."
    elif not isinstance(error, http.ConnectError | http.ConnectTimeout):
        message = f"The connection to {address} broke. Check your network, and try again."
    elif provider.name == "ollama":
        message = f"Nothing answers at {address}. Start the Ollama app, or run `ollama serve` in a terminal."
    else:
        message = f"Nothing answers at {address}. Check the address and your network, and that the server is running."
    broke = isinstance(error, http.RemoteProtocolError | http.ReadError | http.WriteError)
    sdk_error = _short(openai.APIConnectionError)(message=message, request=request)
    never_sent = isinstance(error, http.ConnectError | http.ConnectTimeout)
    return Failure(sdk_error, "The connection broke" if broke else "", is_free=never_sent)


def refused(response: http.Response, body: Any, provider: Provider, model: str) -> Failure:
    """Sort an error reply. Some gateways send one inside HTTP 200, with the real status as its code."""
    error, said, status = error_of(body), error_text(body), response.status_code
    if status == 200:
        status = error["code"] if isinstance(error.get("code"), int) else 400
    message, passes = _diagnosis(status, error, said, provider, model, "authorization" in response.request.headers)
    if not said and any(error.values()):  # Its words are in a field that no other server uses.
        said = one_line(json.dumps(error, ensure_ascii=False), 300)
    message += f" It said: {said}" if said else ""
    kind: Any = _SDK_ERRORS.get(status, openai.InternalServerError if status >= 500 else openai.APIStatusError)
    sdk_error = _short(kind)(message, response=response, body=error)
    return Failure(sdk_error, passes, _asked_wait(response, error), is_free=status < 500 and status != 408)


def _diagnosis(status: int, error: Json, said: str, provider: Provider, model: str, had_key: bool) -> tuple[str, str]:
    """The cause with the next step, and what to say while waiting if it can pass by itself."""
    name, labels = provider.name, (error.get("type"), error.get("code"))
    if status == 402 or "insufficient_quota" in labels:
        return f'Your account with {name} has no credit. Add some, or use a free route such as connect("local").', ""
    if status == 401 or (status in (400, 403) and re.search(r"api[ _]key", said, re.IGNORECASE)):
        return _about_the_key(provider, had_key), ""
    if status == 429 and re.search(r"\blimit: 0\b", str(error.get("message"))):
        return f"Your plan with {name} does not include {model}, so waiting will not help. Choose another model=.", ""
    if status == 429 and _DAILY.search(f"{error.get('details')} {said}"):  # Gemini suggests a short wait even then.
        return f"You have used today's allowance of {model}. Try tomorrow, or another model, or connect().", ""
    if status == 429:
        return f"You have reached a rate limit of {name}. Wait a while, then run the cell again.", "Rate limit reached"
    if overflows(error):  # Some servers call this a fault of their own.
        return f"The request does not fit in the context of {model}. Send fewer or shorter messages.", ""
    if "model_not_found" in labels or (status in (404, 410) and _NO_MODEL.search(said)):
        step = f"Run `ollama pull {model}`." if name == "ollama" else "Pass a current one as connect(..., model=...)."
        return f"There is no model called {model} at {name}: it may be misspelt or retired. {step}", ""
    if 300 <= status < 400 or (status == 404 and (not said or _NO_PAGE.search(said))):
        return f"There is no such API at this address (HTTP {status}). Check base_url, which usually ends in /v1.", ""
    if (status >= 500 and status != 501) or status in (408, 409):
        return (
            f"There is a fault at {name} (HTTP {status}). Try again in a few minutes.",
            f"Server fault (HTTP {status})",
        )
    return f"The request was refused by {name} (HTTP {status}). Change it and try again.", ""


def overflows(error: Json) -> bool:
    """Whether a server's error says that the request is larger than the model's context."""
    return bool(_TOO_LONG.search(f"{error.get('type')} {error.get('code')} {error_text(error)}"))


def _about_the_key(provider: Provider, was_sent: bool) -> str:
    if not was_sent:
        return (
            'This server needs a key, and none was sent. Add api_key=find_key("NAME_OF_YOUR_KEY") to connect(...). '
            "To record from it, store the key as COMPANION_API_KEY."
        )
    if not provider.key_page:
        return f"The key was not accepted by {provider.name}. Pass the right one as connect(..., api_key=...)."
    return (
        f"The key was not accepted by {provider.name}. Make a new one at {provider.key_page}, store it as "
        f"{provider.key_names[0]}, and run connect(...) again. `companion doctor` shows where the old one is."
    )


def _asked_wait(response: http.Response, error: dict[str, Any]) -> float | None:
    gemini = re.search(r"'retryDelay': '([\d.]+)s'", str(error.get("details")))
    hints = [
        (response.headers.get("retry-after-ms"), 0.001),
        (response.headers.get("retry-after"), 1),
        (gemini and gemini[1], 1),
    ]
    return next((float(hint) * unit for hint, unit in hints if hint and re.fullmatch(r"\d+(\.\d+)?", hint)), None)
