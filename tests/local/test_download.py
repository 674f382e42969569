import random
import threading
from types import SimpleNamespace

import pytest

from companion import SetupError
from companion.local.models import COURSE_WEIGHTS
from tests.local.mirror import Mirror

CONTENT = random.Random(0).randbytes(3_000_000)


@pytest.fixture
def mirror(tmp_path, monkeypatch):
    from huggingface_hub import constants

    (tmp_path / "published").write_bytes(CONTENT)
    with Mirror(tmp_path / "published") as mirror:
        monkeypatch.setattr(
            constants, "HUGGINGFACE_CO_URL_TEMPLATE", mirror.url + "/{repo_id}/resolve/{revision}/{filename}"
        )
        monkeypatch.setattr(constants, "DOWNLOAD_CHUNK_SIZE", 1_000_000)
        yield mirror


def test_the_size_is_stated_and_the_pinned_file_comes_once_with_no_token(mirror, capsys, monkeypatch):
    monkeypatch.setenv("HF_TOKEN", "hf_secret")
    assert COURSE_WEIGHTS.fetch().read_bytes() == COURSE_WEIGHTS.fetch().read_bytes() == CONTENT
    [(path, headers)] = mirror.gets
    assert path == f"/ggml-org/SmolLM3-3B-GGUF/resolve/{COURSE_WEIGHTS.revision}/SmolLM3-Q4_K_M.gguf"
    assert "hf_secret" not in str(headers)
    assert capsys.readouterr().out.count("Downloading SmolLM3-Q4_K_M.gguf (3 MB)") == 1


def test_after_the_stop_button_it_goes_on_where_it_stopped(mirror, monkeypatch, capsys):
    updates = iter([None, None])

    def update(bar, size):
        if next(updates, "stop"):
            raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr("huggingface_hub.utils.tqdm.update", update)
        COURSE_WEIGHTS.fetch()
    assert not COURSE_WEIGHTS.path.exists()
    assert COURSE_WEIGHTS.fetch().read_bytes() == CONTENT
    assert mirror.gets[-1][1]["range"] == "bytes=2000000-" and "2 MB is here already" in capsys.readouterr().out


def test_two_notebooks_share_one_download(mirror):
    threads = [threading.Thread(target=COURSE_WEIGHTS.fetch) for _ in range(3)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert len(mirror.gets) == 1 and COURSE_WEIGHTS.path.read_bytes() == CONTENT


def test_a_damaged_download_is_never_used_and_the_next_try_starts_afresh(mirror):
    mirror.file.write_bytes(CONTENT[::-1])
    with pytest.raises(SetupError, match="arrived damaged"):
        COURSE_WEIGHTS.fetch()
    mirror.file.write_bytes(CONTENT)
    assert COURSE_WEIGHTS.fetch().read_bytes() == CONTENT


def test_too_little_disk_is_found_before_the_download(mirror, monkeypatch):
    monkeypatch.setattr("shutil.disk_usage", lambda _: SimpleNamespace(free=50_000_000))
    with pytest.raises(SetupError, match="needs 203 MB of disk.*has 50 MB.*HF_HOME"):
        COURSE_WEIGHTS.fetch()
    assert not mirror.gets


def test_no_network_says_what_to_do(mirror):
    mirror.__exit__()
    with pytest.raises(SetupError, match="could not be downloaded.*Check your connection.*copy of the file"):
        COURSE_WEIGHTS.fetch()


def test_a_folder_that_cannot_be_written_is_not_blamed_on_the_network(mirror, tmp_path):
    (tmp_path / "downloads").touch()
    with pytest.raises(SetupError, match="cannot be saved.*HF_HOME"):
        COURSE_WEIGHTS.fetch()
