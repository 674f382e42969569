import shutil

import pytest

from tests.install.machines import download, run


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
