"""Install the course into Colab from its ZIP, and change no package that Colab already has.

A lesson's first cell runs this file straight out of the ZIP, with `course` set to that ZIP. So it imports
nothing from `companion`.
"""

import importlib
import importlib.metadata
import subprocess
import sys
import tempfile
import tomllib
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

NOT_IN_COLAB = {"jupyterlab", "jupyter-server"}


def install(course: ZipFile) -> None:
    print("Installing the course. This takes under a minute.", flush=True)
    with tempfile.TemporaryDirectory() as scratch:
        if problem := _install_from(course, Path(scratch)):
            sys.exit(problem)
    importlib.invalidate_caches()
    print("Ready.")


def _install_from(course: ZipFile, scratch: Path) -> str | None:
    """What went wrong, if anything did."""
    try:
        course.extractall(scratch)
    except (BadZipFile, zlib.error):
        return "The ZIP is damaged. Download it again, run this cell again and choose the new one."
    projects = [path.parent.parent for path in scratch.rglob("companion/colab_setup.py")]
    project = min(projects, key=lambda path: len(path.parts))
    if not (project / "pyproject.toml").exists():
        return "This ZIP holds only a part of the course. Run this cell again and choose a ZIP of the whole folder."
    declared = tomllib.loads((project / "pyproject.toml").read_text(encoding="utf-8"))["project"]
    needs = declared["dependencies"] + declared["optional-dependencies"]["local"]
    present = installed_versions()
    pins = scratch / "present.txt"
    pins.write_text("".join(f"{name}=={version}\n" for name, version in present.items()), encoding="utf-8")
    missing = missing_from(present, needs)
    # The course goes in last, so that a lesson never finds it without what it needs.
    return (_pip("--constraint", str(pins), *missing) if missing else None) or _pip("--no-deps", str(project))


def installed_versions() -> dict[str, str]:
    """Where a package is there twice, the one that `import` finds."""
    packages = reversed([package.metadata for package in importlib.metadata.distributions()])
    return {canonicalize_name(package["Name"]): package["Version"] for package in packages if "Name" in package}


def missing_from(present: dict[str, str], needs: list[str]) -> list[str]:
    missing = []
    for need in map(Requirement, needs):
        name = canonicalize_name(need.name)
        if name in NOT_IN_COLAB or (need.marker and not need.marker.evaluate()):
            continue
        if name not in present:
            missing.append(str(need))
        elif not need.specifier.contains(present[name], prereleases=True):
            print(f"The course asks for {need}. {present[name]} is here, and is left as it is.")
    return missing


def _pip(*words: str) -> str | None:
    command = [sys.executable, "-P", "-m", "pip", "install", "--quiet", "--disable-pip-version-check", *words]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace")
    if done.returncode == 0:
        return None
    print(done.stdout, done.stderr, sep="")
    return "The course could not be installed; pip's reason is above. Run this cell again to retry."


if "course" in globals():
    install(globals()["course"])
