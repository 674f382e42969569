"""A live server's failures, each as one short message with the cause and the next step."""

import re
from dataclasses import dataclass
from functools import cache
from typing import Any

import openai

from companion.errors import ProviderError
from companion.models.providers import Provider
from companion.models.transport import http
from companion.wire import error_of, error_text

_SDK_ERRORS: dict[int, type[openai.APIStatusError]] = {
    400: openai.BadRequestError,
    401: openai.AuthenticationError,
    403: openai.PermissionDeniedError,
    404: openai.NotFoundError,
    429: openai.RateLimitError,
}


@dataclass
class Failure:
    error: ProviderError
    passes: str = ""
    """If it can pass by itself: what to tell the learner while waiting."""
    wait: float | None = None
    """How long the server asked us to wait."""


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
    return Failure(sdk_error, "The connection broke" if broke else "")


def refused(response: http.Response, body: Any, provider: Provider, model: str) -> Failure:
    """Sort an error reply. Some gateways send one inside HTTP 200, with the real status as its code."""
    error, said, status = error_of(body), error_text(body), response.status_code
    if status == 200:
        status = error["code"] if isinstance(error.get("code"), int) else 400
    name, passes = provider.name, ""
    quoted = f" It said: {said}" if said else ""
    if status == 402 or "insufficient_quota" in (error.get("type"), error.get("code")):
        message = f'Your account with {name} has no credit. Add some, or use a free route such as connect("ollama").'
    elif status == 401 or (status in (400, 403) and re.search(r"api[ _]key", said, re.IGNORECASE)):
        message = _about_the_key(provider, was_sent="authorization" in response.request.headers)
    elif status == 429 and "PerDay" in str(error.get("details")):  # Gemini suggests a short wait even then.
        message = f"You have used today's allowance of {model}. Try tomorrow, or another model, or connect()."
    elif status == 429:
        message = f"You have reached a rate limit of {name}. Wait a while, then run the cell again.{quoted}"
        passes = "Rate limit reached"
    elif error.get("code") == "model_not_found" or (status in (404, 410) and "model" in said.lower()):
        step = f"Run `ollama pull {model}`." if name == "ollama" else "Pass a current one as connect(..., model=...)."
        message = f"There is no model called {model} at {name}: it may be misspelt or retired. {step}"
    elif status == 404 or 300 <= status < 400:
        message = f"There is no chat API at this address (HTTP {status}). Check base_url, which usually ends in /v1."
    elif status >= 500 or status in (408, 409):
        message = f"There is a fault at {name} (HTTP {status}). Try again in a few minutes.{quoted}"
        passes = f"Server fault (HTTP {status})"
    else:
        message = f"The request was refused by {name} (HTTP {status}). Change it and try again.{quoted}"
    kind: Any = _SDK_ERRORS.get(status, openai.InternalServerError if status >= 500 else openai.APIStatusError)
    return Failure(_short(kind)(message, response=response, body=error), passes, _asked_wait(response, error))


def _about_the_key(provider: Provider, was_sent: bool) -> str:
    if not was_sent:
        return 'This server needs a key, and none was sent. Add api_key=find_key("NAME_OF_YOUR_KEY") to connect(...).'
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
