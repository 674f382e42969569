"""`companion record`: ask a live model for the replies that lessons lack, and refresh their outputs."""

import argparse
import asyncio
import os
from copy import deepcopy
from pathlib import Path
from tempfile import TemporaryDirectory

from nbformat import NotebookNode
from tqdm import tqdm

from companion.cli.changes import changed_outputs
from companion.cli.folders import make_folder
from companion.cli.kernel import KernelLost, run_cell, running
from companion.cli.notebooks import LESSONS, PACKAGE, choose_lessons, for_reading, read_notebook, write_notebook
from companion.cli.recording_sets import lessons_left_out, unused_recordings
from companion.errors import CompanionError, ProviderError, SetupError
from companion.local import LocalModel
from companion.models.connect import live_for_recording, setting
from companion.models.providers import LOCAL, PROVIDERS
from companion.models.recordings import SHIPPED, Recordings, recordings_for
from companion.models.replay_log import ReplayLog
from companion.text import clean, count, say

REPLAY_SECONDS = 300
"""For one cell. A cell that waits for a live model has no limit, but each of its calls has one."""


class LessonFailed(CompanionError):
    """One lesson did not run to its end. The others still can."""


def configure(parser: argparse.ArgumentParser) -> None:
    parser.epilog = (
        "With neither --provider nor --base-url, nothing is sent: the outputs are refreshed by replay. "
        "Each reply is saved as it arrives, so after an interruption run the same command again."
    )
    add = parser.add_argument
    add("lessons", nargs="*", metavar="LESSON", help="a number (03), a name, a notebook or a folder (default: all)")
    add("--provider", choices=list(PROVIDERS), help="record from this provider; local is the course's own model")
    add("--base-url", metavar="URL", help="record from this server; its key, if any, is COMPANION_API_KEY")
    add("--model", metavar="NAME", help="default: the provider's usual model, or the server's only one")
    add("--server-name", metavar="TEXT", help="how the recordings describe the server (default: its name or host)")
    add("--out", type=Path, metavar="FOLDER", help="work on copies of the lessons in FOLDER; copies there are kept")
    add("--recordings", type=Path, metavar="FOLDER", help="the set to use (default: recordings/ beside the lessons)")
    add("--prune", action="store_true", help="delete the recordings that no lesson of the set uses")


def run(args: argparse.Namespace) -> int:
    is_live = args.provider is not None or args.base_url is not None
    if not is_live and (args.model or args.server_name):
        raise SetupError("Say where the model runs, with --provider or --base-url.")
    sources = choose_lessons(args.lessons)
    folder = _folder_for(sources, args.out)
    recordings = _set_for(folder, sources, args.recordings, is_live)
    if args.prune:
        _refuse_unsafe_prune(folder, sources, recordings)
    originals = {folder / source.name: read_notebook(source) for source in sources}
    live = _live_settings(args, recordings) if is_live else None

    make_folder(folder)
    for path, original in originals.items():
        if not path.exists():
            write_notebook(original, path)
    used, failed = set[str](), 0
    try:
        for path in originals:
            try:
                used |= asyncio.run(_refresh(path, recordings, live))
            except LessonFailed as error:
                failed += 1
                say(f"{path.name} was left as it was. {error}")
    except (KeyboardInterrupt, ProviderError):
        if live:
            say(f"The replies so far are saved in {recordings.folder}. Run the same command to go on.")
        raise
    say(f"Refreshed {len(originals) - failed} of {count(len(originals), 'lesson')} in {folder}.")
    if any(recordings.names()) and recordings.folder != recordings_for(folder).folder:
        say(f"They replay these outputs only where COMPANION_RECORDINGS is set to {recordings.folder}.")
    if args.prune and failed:
        say("Nothing was pruned, since a lesson that stopped early may need more recordings than it used.")
    elif args.prune:
        _prune(recordings, used)
    return 1 if failed else 0


def _folder_for(sources: list[Path], out: Path | None) -> Path:
    """Where the notebooks that get new outputs are."""
    if out is None and len({source.parent.resolve() for source in sources}) > 1:
        raise SetupError("These notebooks are in several folders, and each has its own recordings. Do one at a time.")
    if len({source.name.lower() for source in sources}) < len(sources):
        raise SetupError("Two of these notebooks have the same name, so one folder cannot hold both. Rename one.")
    folder = (out or sources[0].parent).resolve()
    _refuse_installed(folder)
    return folder


def _set_for(folder: Path, sources: list[Path], chosen: Path | None, is_live: bool) -> Recordings:
    recordings = Recordings(chosen.resolve()) if chosen else recordings_for(folder)
    if recordings.folder.is_file() or not (is_live or any(recordings.names())):
        raise SetupError(f"{recordings.folder} is not a folder of recordings. Check --recordings.")
    if not is_live:
        return recordings
    own = (folder / "recordings").resolve()
    if chosen is None and folder == LESSONS.resolve():
        raise SetupError(
            "These are the course's own lessons. Add --out FOLDER to record your own copy of them. "
            f"To change the course itself, add --recordings {SHIPPED}"
        )
    recordings = recordings if chosen else Recordings(own)
    _refuse_installed(recordings.folder)
    if recordings.folder == own and not any(recordings.names()) and (others := lessons_left_out(folder, sources)):
        raise SetupError(
            f"A new set in {own} replaces the course's for every notebook beside it, and would break "
            f"{', '.join(others)}. Record them all by naming their folder, or add --out with a new folder."
        )
    return recordings


def _refuse_installed(path: Path) -> None:
    if LESSONS.is_relative_to(PACKAGE) and path.is_relative_to(PACKAGE.resolve()):
        raise SetupError(f"{path} is in the installed course, which is never changed. Work on a copy: --out FOLDER.")


def _refuse_unsafe_prune(folder: Path, sources: list[Path], recordings: Recordings) -> None:
    """A set can be pruned only when every notebook that uses it is known, and is about to run."""
    owner = LESSONS.resolve() if recordings.folder == SHIPPED else None
    if folder != owner and recordings.folder != (folder / "recordings").resolve():
        raise SetupError(f"Notebooks outside {folder} may need the recordings in {recordings.folder}. Drop --prune.")
    if others := lessons_left_out(folder, sources):
        raise SetupError(f"--prune needs every lesson of the set. Name their folder, to include {', '.join(others)}.")


def _prune(recordings: Recordings, used: set[str]) -> None:
    unused = unused_recordings(recordings, used)
    for name in unused:
        (recordings.folder / name).unlink()
    say("\n  ".join([f"Deleted {count(len(unused), 'unused recording')}.", *unused]))


def _live_settings(args: argparse.Namespace, recordings: Recordings) -> dict[str, str]:
    """Settle the model and the key here, where a prompt can be answered, for the kernels to use."""
    live = live_for_recording(args.provider, args.model, args.base_url)
    live.transport.close()
    recordings.refuse_to_mix(live.model)
    model = live.model
    if live.provider is LOCAL:
        local = LocalModel.of(args.model)
        local.prepare()  # Here, where its progress bar shows.
        model = str(local.file or model)
    say(f"Recording from {live.model} {live.place} into {recordings.folder}")
    return {
        "COMPANION_RECORD": "1",
        "COMPANION_PROVIDER": args.provider or args.base_url,
        "COMPANION_BASE_URL": args.base_url or "",
        "COMPANION_MODEL": model,
        "COMPANION_EMBEDDING_MODEL": setting("EMBEDDING_MODEL") or "",
        "COMPANION_SERVER_NAME": args.server_name or "",
        **dict.fromkeys(["COMPANION_API_KEY", *live.provider.key_names], live.transport.key),
    }


async def _refresh(path: Path, recordings: Recordings, live: dict[str, str] | None) -> set[str]:
    """Record, then take the outputs from a replay, which is what a learner sees. Returns the recordings used."""
    recorded = await _run(path, read_notebook(path), recordings, live) if live else None
    before = read_notebook(path)  # Only now, since it may have been edited during a long recording.
    after = deepcopy(before)
    replayed = await _run(path, after, recordings if any(recordings.names()) else recordings_for(path.parent))
    if read_notebook(path) != before:
        raise LessonFailed("It was edited while it ran. Run the same command again.")
    if for_reading(after) != before:
        write_notebook(after, path)
    changes = changed_outputs(before, after)
    say("\n".join([f"{path.name}: replies: {recorded or replayed}; {count(len(changes), 'output')} changed", *changes]))
    return replayed.used


async def _run(
    path: Path, notebook: NotebookNode, recordings: Recordings, live: dict[str, str] | None = None
) -> ReplayLog:
    settings = (live or {"COMPANION_REPLAY_ONLY": "1"}) | {"COMPANION_RECORDINGS": str(recordings.folder)}
    title = f"{'Recording' if live else 'Replaying'} {path.stem}"
    layout = "{desc}: cell {n} of {total} [{elapsed}{postfix}]"
    with (
        TemporaryDirectory(ignore_cleanup_errors=True) as scratch,
        tqdm(desc=title, total=len(notebook.cells), bar_format=layout, leave=False, disable=None) as progress,
    ):
        log = Path(scratch, "replies.log")
        log.touch()
        async with running(notebook, path.parent, _environment(settings, log)) as client:
            for index in range(len(notebook.cells)):
                progress.update()
                task = asyncio.ensure_future(run_cell(client, index, None if live else REPLAY_SECONDS))
                try:
                    error = await _watch(task, log, progress)
                except KernelLost as lost:
                    error = str(lost)
                finally:
                    task.cancel()
                    await asyncio.gather(task, return_exceptions=True)
                if error:
                    raise LessonFailed(
                        clean(f"Cell {index + 1} failed. {error}", settings.get("COMPANION_API_KEY", ""))
                    )
        return ReplayLog.read(log)


async def _watch(task: asyncio.Future[str], log_file: Path, progress: tqdm) -> str:
    """Show the replies and waits of a running cell. A failed call ends the command, even if the cell catches it."""
    shown = len(ReplayLog.read(log_file).waits)
    while True:
        await asyncio.wait([task], timeout=1)
        log = ReplayLog.read(log_file)
        progress.set_postfix_str(f"replies: {log}", refresh=not task.done())
        for notice in log.waits[shown:]:
            progress.write(notice)
        shown = len(log.waits)
        if log.failure:
            raise ProviderError(log.failure)
        if task.done():
            return task.result()


def _environment(settings: dict[str, str], log: Path) -> dict[str, str]:
    """Yours, but with no key or setting that could change what a lesson prints."""
    kept = {
        name: value
        for name, value in os.environ.items()
        if not (name.startswith(("COMPANION_", "OPENAI_", "MPLBACKEND")) or name.endswith("_API_KEY"))
    }
    return kept | settings | {"COMPANION_REPLAY_LOG": str(log)}
