"""`connect()`: choose where replies come from, and get a real SDK client for it."""

import os
from dataclasses import dataclass, replace
from functools import cache
from urllib.parse import urlsplit

from openai import OpenAI

from companion.errors import SetupError
from companion.local import PATIENCE, SERVER_NAME, LocalModel, LocalWire
from companion.local.ollama import WholeHistory
from companion.models.fuse import MAX_CALLS, MAX_SPEND, MAX_TOKENS, Fuse
from companion.models.keys import find_key, replay_only, stored_key, tidy_key
from companion.models.live import LiveTransport, wire_to
from companion.models.providers import COMPATIBLE, LOCAL, PROVIDERS, Provider
from companion.models.recordings import Recordings
from companion.models.replay import RecordedFirst, ReplayTransport, Source
from companion.models.transport import NO_ADDRESS, SECONDS_FOR_A_REPLY, http, make_client
from companion.text import say
from companion.usage import LOCAL_HOSTS, Price, published_price
from companion.wire import as_object, objects_in

RECORDING_SECONDS = 3600
"""For one call. Nobody is watching, and a shared server may keep a request in its queue for long."""
_OLLAMAS_PORT = 11434


def connect(
    provider: str | None = None,
    *,
    model: str | os.PathLike[str] | None = None,
    base_url: str | None = None,
    api_key: str | None = None,
    replay: bool = True,
    max_calls: int = MAX_CALLS,
    max_spend: float = MAX_SPEND,
    max_tokens: int = MAX_TOKENS,
) -> tuple[OpenAI, str]:
    """Return an `openai.OpenAI` client and a model name.

    With no arguments, replies are recorded and cost nothing. "local" replays what is recorded, unless
    `replay=False`, and asks the course's model on this computer for the rest. For another model, name a provider
    ("openai", "gemini" or "ollama") or give a `base_url`. A live client stops after `max_calls` calls or
    `max_spend` dollars, or after `max_tokens` tokens if the model has no known price.
    """
    model = os.fspath(model) if isinstance(model, os.PathLike) else model
    for name, value in {"provider": provider, "model": model, "base_url": base_url, "api_key": api_key}.items():
        if not isinstance(value, str | None):
            raise SetupError(f"{name} must be text in quotes, not {type(value).__name__}.")
    if not isinstance(replay, bool):
        raise SetupError("replay must be True or False, with no quotes.")
    may_record = provider != "recorded"  # A lesson that shows a missing recording must not have it made.
    if provider is None and base_url is None and setting("PROVIDER"):
        provider, base_url, model = setting("PROVIDER"), setting("BASE_URL"), model or setting("MODEL")
    is_live = base_url is not None or provider not in (None, "recorded")
    if not (replay or is_live):
        raise SetupError('replay=False needs a model to ask, as in connect("local", replay=False).')
    if replay_only() or setting("RECORD") or not is_live:
        client, name = recorded_client(may_record)
        say(f"Replies are recorded from {name}. No key is needed, and nothing is sent or spent.")
        return client, name
    live = Live.to(provider, model, base_url, api_key, max_calls, max_spend, max_tokens)
    replay = replay and live.provider is LOCAL and setting("REPLAY") != "0"
    say(live.banner(replay))
    return live.client(RecordedFirst(Recordings.in_use(), live.transport, live.model) if replay else None), live.model


def recorded_client(may_record: bool = True) -> tuple[OpenAI, str]:
    recordings = Recordings.in_use()
    if replay_only() or not (may_record and setting("RECORD")):
        return replay_client(ReplayTransport(recordings)), recordings.model()
    if not setting("RECORDINGS"):  # Or the replies could go into the installed course.
        raise SetupError("COMPANION_RECORD is set, so name the folder to record into, in COMPANION_RECORDINGS.")
    source = Live.to(setting("PROVIDER"), setting("MODEL"), setting("BASE_URL")).source(setting("SERVER_NAME"))
    recordings.refuse_to_mix(source.model)
    return replay_client(ReplayTransport(recordings, source)), source.model


def replay_client(transport: ReplayTransport) -> OpenAI:
    """A set keeps to the embedding model that it has, so that its vectors can be compared."""
    live = transport.source and (setting("EMBEDDING_MODEL") or transport.source.provider.embedding_model)
    embeds_with = transport.recordings.made_by(vectors=True) or live or LOCAL.embedding_model
    return make_client(transport, embeds_with=embeds_with)


@dataclass
class Live:
    """A live model, and the way to it."""

    provider: Provider
    url: str
    model: str
    transport: LiveTransport

    @classmethod
    def to(
        cls,
        choice: str | None,
        model: str | None = None,
        base_url: str | None = None,
        api_key: str | None = None,
        max_calls: int = MAX_CALLS,
        max_spend: float = MAX_SPEND,
        max_tokens: int = MAX_TOKENS,
    ) -> "Live":
        """`choice` is a provider's name or a server's address."""
        provider, url = resolve(choice, base_url)

        @cache
        def price_of(model: str) -> Price | None:
            return None if _is_free(provider, url) else published_price(model, provider.url or url)

        fuse = Fuse(max_calls, max_spend, max_tokens, price_of)
        if provider is LOCAL:
            if api_key:
                raise SetupError("The local model needs no key. Leave out api_key=.")
            local = LocalModel.of(model)
            return cls(provider, url, local.name, LiveTransport(provider, url, "", fuse, LocalWire(local)))
        key = tidy_key(api_key, "api_key=") if api_key is not None else stored_key_for(choice, base_url)
        wire = WholeHistory(wire_to(url)) if provider.name == "ollama" else wire_to(url)
        transport = LiveTransport(provider, url, key, fuse, wire)
        name = (model or "").strip() or provider.model or _only_model(make_client(transport, url, key))
        return cls(provider, url, name, transport)

    def client(self, transport: http.BaseTransport | None = None, seconds: float | None = None) -> OpenAI:
        seconds = seconds or (PATIENCE if self.provider is LOCAL else SECONDS_FOR_A_REPLY)
        embeds_with = setting("EMBEDDING_MODEL") or self.provider.embedding_model
        return make_client(transport or self.transport, self.url, self.transport.key, seconds, embeds_with)

    def source(self, server_name: str | None = None) -> Source:
        usual = urlsplit(self.url).hostname if self.provider is COMPATIBLE else self.provider.name
        server = server_name or (SERVER_NAME if self.provider is LOCAL else str(usual))
        return Source(self.client(seconds=RECORDING_SECONDS), self.model, self.provider.for_model(self.model), server)

    @property
    def place(self) -> str:
        return "on this computer" if self.provider is LOCAL else f"at {urlsplit(self.url).netloc}"

    def banner(self, replay: bool) -> str:
        fuse = self.transport.fuse
        kind = "recorded where there is a recording, and otherwise live" if replay else "live"
        sentences = [f"Replies are {kind} from {self.model} {self.place}."]
        if self.provider is LOCAL:
            sentences.append("No key is needed, and nothing is spent.")
        sentences.append(f"The fuse stops this client after {fuse.limits_for(self.model)}.")
        if not (_is_free(self.provider, self.url) or fuse.price_of(self.model)):
            sentences.append("This model's price is not known, so no dollar limit applies.")
        return " ".join(sentences)


def live_client(
    choice: str | None, model: str | None = None, base_url: str | None = None, api_key: str | None = None, **limits: int
) -> tuple[OpenAI, str, Provider]:
    live = Live.to(choice, model, base_url, api_key, **limits)
    return live.client(), live.model, live.provider


def live_for_recording(choice: str | None, model: str | None, base_url: str | None) -> Live:
    """For a command that names its server. The key for an address is COMPANION_API_KEY."""
    if replay_only():
        raise SetupError("COMPANION_REPLAY_ONLY is set, which forbids live calls. Unset it to record.")
    # Beside COMPANION_PROVIDER the key belongs to that address, and goes nowhere else.
    stored = stored_key("COMPANION_API_KEY") if base_url is not None and not setting("PROVIDER") else None
    return Live.to(choice, model, base_url, stored[0] if stored else None)


def _is_free(provider: Provider, url: str) -> bool:
    return urlsplit(url).hostname in LOCAL_HOSTS and not provider.key_names


def resolve(choice: str | None, base_url: str | None = None) -> tuple[Provider, str]:
    """The profile and the address that a choice stands for."""
    if choice and "://" in choice:
        choice, base_url = None, base_url or choice
    provider = _provider(choice)
    if provider is LOCAL:
        if base_url is not None:
            raise SetupError('"local" starts its own server. To use one of yours, give base_url= alone.')
        return provider, NO_ADDRESS
    url = _checked_url(provider.url if base_url is None else base_url)
    if choice:
        return provider, url
    # A provider's own address, typed out, still needs that provider's parameters. So does Ollama on another computer.
    ollama = PROVIDERS["ollama"]
    guess = replace(ollama, model="") if urlsplit(url).port == _OLLAMAS_PORT else provider
    return next((known for known in PROVIDERS.values() if known.url == url), guess), url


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
    chosen = setting("BASE_URL") or setting("PROVIDER") or ""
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
