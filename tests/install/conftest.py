import os
import shutil
from pathlib import Path

import pytest

from tests.engine.small_model import build
from tests.install.machines import download, run


@pytest.fixture(scope="session")
def weights(tmp_path_factory):
    """What the mirror serves as the course's model: the file that TEST_GGUF names, or else a small one."""
    return Path(os.environ.get("TEST_GGUF") or build(tmp_path_factory.mktemp("model") / "small.gguf"))


@pytest.fixture(scope="session")
def repository(tmp_path_factory):
    """A git repository of the course as it is now."""
    place = tmp_path_factory.mktemp("git")
    folder = place / "course"
    shutil.unpack_archive(download(place / "course.zip"), folder)
    run("git", "init", "--quiet", "--initial-branch=main", cwd=folder)
    run("git", "add", ".", cwd=folder)
    author = ["-c", "user.name=Test", "-c", "user.email=test@example.com", "-c", "commit.gpgsign=false"]
    run("git", *author, "commit", "--quiet", "--message=The course", cwd=folder)
    return folder
