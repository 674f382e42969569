"""`connect()`: choose where replies come from, and get a real SDK client for it."""

import os
from functools import cache
from urllib.parse import urlsplit

from openai import OpenAI, Timeout

from companion.errors import SetupError
from companion.models.fuse import MAX_CALLS, MAX_SPEND, MAX_TOKENS, Fuse
from companion.models.keys import find_key, replay_only, stored_key, tidy_key
from companion.models.live import LiveTransport
from companion.models.providers import COMPATIBLE, PROVIDERS, Provider
from companion.models.recordings import Recordings
from companion.models.replay import ReplayTransport, Source
from companion.models.transport import http, make_client
from companion.text import say
from companion.usage import LOCAL_HOSTS, Price, published_price
from companion.wire import as_object, objects_in

RECORDING_SECONDS = 3600
"""For one call. Nobody is watching, and a shared server may keep a request in its queue for long."""


def connect(
    provider: str | None = None,
    *,
    model: str | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    max_calls: int = MAX_CALLS,
    max_spend: float = MAX_SPEND,
    max_tokens: int = MAX_TOKENS,
) -> tuple[OpenAI, str]:
    """Return an `openai.OpenAI` client and a model name.

    With no arguments, replies are recorded and cost nothing. To go live, name a provider ("openai",
    "gemini" or "ollama") or give a `base_url`. A live client stops after `max_calls` calls or `max_spend`
    dollars, or after `max_tokens` tokens if the model has no known price.
    """
    for name, value in {"provider": provider, "model": model, "base_url": base_url, "api_key": api_key}.items():
        if not isinstance(value, str | None):
            raise SetupError(f"{name} must be text in quotes, not {type(value).__name__}.")
    may_record = provider != "recorded"  # A lesson that shows a missing recording must not have it made.
    if provider is None and base_url is None:
        provider, model = setting("PROVIDER"), model or setting("MODEL")
    if replay_only() or setting("RECORD") or (base_url is None and provider in (None, "recorded")):
        client, name = recorded_client(may_record)
        say(f"Replies are recorded from {name}. No key is needed, and nothing is sent or spent.")
        return client, name
    client, name, _ = live_client(provider, model, base_url, api_key, max_calls, max_spend, max_tokens)
    host = client.base_url.netloc.decode()
    spend = "" if client.base_url.host in LOCAL_HOSTS else f" or ${max_spend:.2f}"
    say(f"Replies are live from {name} at {host}. The fuse stops this client after {max_calls:,} calls{spend}.")
    return client, name


def recorded_client(may_record: bool = True) -> tuple[OpenAI, str]:
    recordings = Recordings.in_use()
    if replay_only() or not (may_record and setting("RECORD")):
        return make_client(ReplayTransport(recordings)), recordings.model()
    if not setting("RECORDINGS"):  # Or the replies could go into the installed course.
        raise SetupError("COMPANION_RECORD is set, so name the folder to record into, in COMPANION_RECORDINGS.")
    client, model, provider = live_client(setting("PROVIDER"), setting("MODEL"))
    client.timeout = Timeout(RECORDING_SECONDS, connect=15)
    recordings.refuse_to_mix(model)
    server = setting("SERVER_NAME") or (client.base_url.host if provider is COMPATIBLE else provider.name)
    return make_client(ReplayTransport(recordings, Source(client, model, provider.for_model(model), server))), model


def live_client(
    choice: str | None,
    model: str | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    max_calls: int = MAX_CALLS,
    max_spend: float = MAX_SPEND,
    max_tokens: int = MAX_TOKENS,
) -> tuple[OpenAI, str, Provider]:
    """`choice` is a provider's name or a server's address."""
    provider, url = resolve(choice, base_url)

    @cache
    def price_of(model: str) -> Price | None:
        is_free = urlsplit(url).hostname in LOCAL_HOSTS and not provider.key_names
        return None if is_free else published_price(model, provider.url or url)

    fuse = Fuse(max_calls, max_spend, max_tokens, price_of)
    key = tidy_key(api_key, "api_key=") if api_key is not None else stored_key_for(choice, base_url)
    client = make_client(LiveTransport(provider, url, key, fuse), url, key)
    return client, (model or "").strip() or provider.model or _only_model(client), provider


def resolve(choice: str | None, base_url: str | None = None) -> tuple[Provider, str]:
    """The profile and the address that a choice stands for."""
    if choice and "://" in choice:
        choice, base_url = None, base_url or choice
    provider = _provider(choice)
    url = _checked_url(provider.url if base_url is None else base_url)
    # A provider's own address, typed out, still needs that provider's parameters.
    return next((known for known in PROVIDERS.values() if known.url == url and not choice), provider), url


def setting(name: str) -> str | None:
    return os.environ.get(f"COMPANION_{name}", "").strip().strip("\"'") or None  # %env keeps quote marks.


def _provider(name: str | None) -> Provider:
    if name is None:
        return COMPATIBLE
    if provider := PROVIDERS.get(name.strip().lower()):
        return provider
    shown = repr(name) if len(name) <= 16 else "that"  # A long one may be a key in the wrong place.
    raise SetupError(f"There is no provider called {shown}. Choose {', '.join(PROVIDERS)}, or give base_url=.")


def _checked_url(typed: str) -> str:
    url = typed.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0 and " " not in url
        http.URL(url)
    except (ValueError, http.InvalidURL):
        is_address = False
    if not is_address:
        raise SetupError("base_url must be a whole address, such as http://localhost:8080/v1.")
    if parts.username or parts.query:
        raise SetupError("base_url cannot hold a password or a query. Pass a key as api_key=, which stays hidden.")
    return url


def stored_key_for(choice: str | None, base_url: str | None, prompt: bool = True) -> str:
    """A stored key goes only to the address that it was stored for."""
    provider, url = resolve(choice, base_url)
    if base_url is None and "://" not in (choice or "") and provider.key_names:
        return find_key(*provider.key_names, prompt=prompt, page=provider.key_page)
    chosen = setting("PROVIDER") or ""
    if "://" in chosen and _checked_url(chosen) == url and (found := stored_key("COMPANION_API_KEY")):
        return found[0]
    return ""


def listed_models(client: OpenAI) -> list[str]:
    return [str(entry.get("id")) for entry in objects_in(as_object(client.get("/models", cast_to=object)).get("data"))]


def _only_model(client: OpenAI) -> str:
    names = listed_models(client)
    if len(names) != 1:
        raise SetupError(f"Say which model to use, with model=. This server lists: {', '.join(names[:10]) or 'none'}.")
    return names[0]
