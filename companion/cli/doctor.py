"""`companion doctor`: check the set-up. It shows no part of a key, asks nothing and spends nothing."""

import argparse
import os
import platform
from collections.abc import Callable
from functools import partial
from importlib import metadata
from urllib.parse import urlsplit

from packaging.requirements import Requirement

from companion.colab_setup import NOT_IN_COLAB
from companion.errors import CompanionError, RecordingError, SetupError
from companion.local import checkup
from companion.models.connect import listed_models, live_client, resolve, setting, stored_key_for
from companion.models.keys import find_key, replay_only, stored_key
from companion.models.providers import PROVIDERS
from companion.models.recordings import Recordings
from companion.text import count, say

DISTRIBUTION = "first-agent-companion"
SECONDS_FOR_A_SERVER = 10


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = "With a provider or --base-url, it also asks that server for its list of models, which is free."
    parser.add_argument("provider", nargs="?", help=f"also try this provider: {', '.join(PROVIDERS)}")
    parser.add_argument("--base-url", metavar="URL", help="also try the server at this address")
    parser.add_argument("--model", help="the model that the server should have; with local, a GGUF file")
    parser.add_argument("--stop", action="store_true", help="with local: stop its servers, and check nothing")
    parser.add_argument("--key-name", metavar="NAME", help="send the key that is stored under this name")


def run(args: argparse.Namespace) -> int:
    is_local = (args.provider or "").strip().lower() == "local"
    if (args.stop and not is_local) or (is_local and (args.base_url or args.key_name)):
        raise SetupError("`companion doctor local` takes --model or --stop, and --stop goes with nothing else.")
    if args.stop:
        say(checkup.stop_servers())
        return 0
    checks: dict[str, Callable[[], str]] = {
        "Python": lambda: f"{platform.python_version()} on {platform.system()}",
        "Packages": _packages,
        "Recordings": _recordings,
        **{f"Key for {name}": partial(_key, known.key_names) for name, known in PROVIDERS.items() if known.key_names},
        "connect()": _plain_connect,
    }
    if "://" in (setting("PROVIDER") or ""):
        checks["Key for that address"] = partial(_key, ("COMPANION_API_KEY",))
    if is_local:
        checks |= checkup.checks(args.model)
    elif args.provider or args.base_url:
        checks["Server"] = partial(_server, args)
    elif args.model or args.key_name:
        raise SetupError("--model and --key-name need a provider or --base-url.")
    problems = 0
    for name, check in checks.items():
        try:
            say(f"ok   {name}: {check()}")
        except CompanionError as error:
            say(f"FIX  {name}: {error}")
            problems += 1
    say(f"\n{count(problems, 'thing')} to fix." if problems else "\nNothing to fix.")
    return 1 if problems else 0


def _packages() -> str:
    try:
        declared = map(Requirement, metadata.requires(DISTRIBUTION) or [])
    except metadata.PackageNotFoundError:
        raise SetupError("The course is not installed in this Python. Follow the first steps of its README.") from None
    needs = [need for need in declared if not need.marker or need.marker.evaluate({"extra": ""})]
    unused = NOT_IN_COLAB if "COLAB_RELEASE_TAG" in os.environ else set()
    found = {need: _version(need.name) for need in needs if need.name not in unused}
    unmet = [need for need, have in found.items() if not (have and need.specifier.contains(have, prereleases=True))]
    if unmet:
        faults = ", ".join(f"{need.name} is {found[need] or 'missing'}" for need in unmet)
        wanted = " ".join(f'"{need.name}{need.specifier}"' for need in unmet)
        raise SetupError(f"{faults}. Run: python -m pip install {wanted}")
    return ", ".join(f"{need.name} {have}" for need, have in found.items())


def _version(name: str) -> str | None:
    try:
        return metadata.version(name)
    except metadata.PackageNotFoundError:
        return None


def _recordings() -> str:
    recordings = Recordings.in_use()
    names = set(recordings.names())
    for name in sorted(names):
        earlier = recordings.read(name)["request"].get("continues")
        if earlier and earlier not in names:
            raise RecordingError(f"{earlier} is missing from {recordings.folder}. Restore it from a fresh copy.")
    return f"{len(names):,} from {recordings.model()}, in {recordings.folder}"


def _key(names: tuple[str, ...]) -> str:
    if replay_only():
        return "not looked for, because COMPANION_REPLAY_ONLY is set"
    found = stored_key(*names)
    return f"found as {found[1]}" if found else f"none (only a live model needs {names[0]})"


def _plain_connect() -> str:
    choice = setting("PROVIDER")
    if replay_only() or choice in (None, "recorded"):
        return "replays the recordings, and spends nothing"
    provider, url = resolve(choice, setting("BASE_URL"))
    if provider.name == "local":
        return "asks the local model for what is not recorded, because COMPANION_PROVIDER is set"
    stored_key_for(choice, None, prompt=False)
    model = setting("MODEL") or provider.model or "the server's only model"
    return f"goes LIVE to {model} at {urlsplit(url).netloc}, because COMPANION_PROVIDER is set"


def _server(args: argparse.Namespace) -> str:
    if replay_only():
        raise SetupError("Not contacted, because COMPANION_REPLAY_ONLY is set. Unset it to go live.")
    if args.key_name and not (args.key_name.isidentifier() and args.key_name.isupper()):
        raise SetupError("--key-name takes the name that a key is stored under, such as GROQ_API_KEY, not the key.")
    if args.key_name:
        key = find_key(args.key_name, prompt=False)
    else:
        key = stored_key_for(args.provider, args.base_url, prompt=False)
    # Any model name will do here, since only the list is asked for.
    client, _, provider = live_client(args.provider, "-", args.base_url, key)
    names = listed_models(client.with_options(timeout=SECONDS_FOR_A_SERVER))
    address, wanted = client.base_url.netloc.decode(), args.model or provider.model
    listing = f"It lists: {', '.join(names[:10]) or 'none'}."
    if not wanted:
        return f"{address} answers. {listing}"
    if {wanted, f"models/{wanted}", f"{wanted}:latest"}.isdisjoint(names):  # As Gemini and Ollama list them.
        step = f"Run `ollama pull {wanted}`." if provider.name == "ollama" else "Choose one with model=."
        raise SetupError(f"{address} answers, but has no {wanted}. {listing} {step}")
    return f"{address} answers, and has {wanted}"
