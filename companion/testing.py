"""A pytest plugin: test your own agent on your own recordings. docs/testing.md describes it."""

from collections.abc import Generator, Iterator
from dataclasses import dataclass, field, replace
from pathlib import Path

import pytest
from openai import OpenAI

from companion.errors import CompanionError, SetupError
from companion.local import LocalModel
from companion.models.connect import live_for_recording, replay_client
from companion.models.providers import LOCAL
from companion.models.recordings import Recordings
from companion.models.replay import RECORDED_REFUSAL, ReplayTransport, Source
from companion.models.request_key import ChatRequest
from companion.models.transport import http
from companion.text import count
from companion.wire import Json

HOW_TO_RECORD = "To record it, run: pytest --record-from local (or openai, gemini, ollama, or a server's address)"


@dataclass
class Session:
    source: Source | None = None
    is_default_model: bool = False
    """True if the provider chose the source's model, and the user did not."""
    before: dict[Path, int] = field(default_factory=dict)
    """How many recordings each folder held when it was first used."""


SESSION = pytest.StashKey[Session]()
_TRANSPORT = pytest.StashKey["_Watched"]()


def pytest_addoption(parser: pytest.Parser) -> None:
    add = parser.getgroup("companion", "recorded model replies").addoption
    add(
        "--record-from", metavar="WHERE", help="record what is missing from local, openai, gemini, ollama or an address"
    )
    add("--record-model", metavar="NAME", help="the model to record (default: the provider's usual one)")


def pytest_sessionstart(session: pytest.Session) -> None:
    """One source for all the tests, so that one fuse counts them all."""
    config = session.config
    where, model = config.getoption("record_from"), config.getoption("record_model")
    if model and not where:
        raise pytest.UsageError("--record-model needs --record-from, to say where that model runs.")
    if not where:
        config.stash.setdefault(SESSION, Session())
        return
    try:
        live = live_for_recording(*((None, model, where) if "://" in where else (where, model, None)))
        if live.provider is LOCAL:
            LocalModel.of(model).prepare()  # Now, since a test would hide the download's progress bar.
    except CompanionError as error:
        raise pytest.UsageError(str(error)) from None
    config.add_cleanup(live.transport.close)
    config.stash[SESSION] = Session(
        live.source(), not model and bool(live.provider.model) and live.provider is not LOCAL
    )


@pytest.fixture
def recorded(request: pytest.FixtureRequest) -> Iterator[tuple[OpenAI, str]]:
    """`client, model = recorded`: an `openai.OpenAI` that replays the recordings beside this test file."""
    session = request.config.stash[SESSION]
    recordings = Recordings(request.path.parent / "recordings" / request.path.stem)
    if recordings.folder not in session.before:
        session.before[recordings.folder] = len(list(recordings.names()))
    transport = request.node.stash[_TRANSPORT] = _Watched(recordings, session)
    with replay_client(transport) as client:
        yield client, transport.model


class _Watched(ReplayTransport):
    """Keeps its first failure, since an agent may catch that and still look as if it had passed."""

    log = staticmethod(lambda event, detail: None)  # That log is of a lesson's recordings, and these are a project's.

    def __init__(self, recordings: Recordings, session: Session) -> None:
        super().__init__(recordings, session.source)
        self.session, self.failure = session, ""
        self.model = session.source.model if session.source else recordings.made_by() or "not-recorded-yet"

    def handle_request(self, request: http.Request) -> http.Response:
        try:
            if self.source:
                self.recordings.refuse_to_mix(self.model)
            return super().handle_request(request)
        except CompanionError as error:
            if not str(error).endswith(RECORDED_REFUSAL):  # That is a reply, which the code under test may handle.
                self.failure = self.failure or str(error)
            raise

    def key_of(self, body: Json, sample: str) -> ChatRequest:
        """Code that names its own model has changed when that name has."""
        chat, asked = super().key_of(body, sample), body.get("model")
        return chat if asked == self.model else replace(chat, settings=chat.settings | {"model": asked})

    def record(self, chat: ChatRequest, body: Json, source: Source) -> None:
        if self.session.is_default_model and "model" in chat.settings:
            raise SetupError(
                f"Your code asks for {body.get('model')}, but {source.provider.name} would record {self.model}. "
                "Choose one with --record-model."
            )
        super().record(chat, body, source)

    def advice(self) -> str:
        return HOW_TO_RECORD


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item: pytest.Item) -> Generator[None, pytest.TestReport, pytest.TestReport]:
    report = yield
    transport = item.stash.get(_TRANSPORT, None)
    if transport and transport.failure:  # The cause alone, in place of a long traceback through the SDK.
        report.outcome, report.longrepr, transport.failure = "failed", transport.failure, ""
        vars(report).pop("wasxfail", None)  # Or pytest would print the failure, and still exit with 0.
    return report


def pytest_terminal_summary(terminalreporter: pytest.TerminalReporter, config: pytest.Config) -> None:
    session = config.stash.get(SESSION, Session())
    if session.source and session.before:
        new = sum(len(list(Recordings(folder).names())) - held for folder, held in session.before.items())
        terminalreporter.write_line(f"Made {count(new, 'new recording')} from {session.source.model}.")
