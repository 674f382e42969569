import pytest

from companion.local.server import running_servers
from tests.engine.small_model import build


@pytest.fixture(scope="session")
def small_model(tmp_path_factory):
    return build(tmp_path_factory.mktemp("model") / "small.gguf")


@pytest.fixture(autouse=True)
def own_servers(tmp_path, monkeypatch):
    """Live calls are allowed, and go to servers that only this test and its child processes see."""
    monkeypatch.delenv("COMPANION_REPLAY_ONLY")
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setenv("OMP_NUM_THREADS", "1")  # On a busy machine, threads mostly wait for each other.
    monkeypatch.chdir(tmp_path)
    yield
    for server in running_servers():
        server.stop()
