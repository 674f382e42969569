import pytest


@pytest.fixture(autouse=True)
def own_folders(tmp_path, monkeypatch):
    """No test sees, or stops, the downloads and servers of whoever runs it."""
    constants = pytest.importorskip("huggingface_hub.constants")
    monkeypatch.setattr(constants, "HF_ASSETS_CACHE", tmp_path / "downloads")
    monkeypatch.setattr("companion.local.server.user_cache_path", lambda *_, **__: tmp_path / "cache")
