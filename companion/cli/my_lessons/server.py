"""What the course changes in JupyterLab's server. `jupyter/` holds the settings that name these classes."""

from contextlib import suppress
from pathlib import Path
from typing import Any

from jupyter_client.kernelspec import KernelSpec, KernelSpecManager
from jupyter_server.services.contents.largefilemanager import AsyncLargeFileManager

from companion.cli.my_lessons.home import HOME, write_home
from companion.cli.notebooks import WIDGET_VIEW


class LessonKernels(KernelSpecManager):
    def get_kernel_spec(self, kernel_name: str) -> KernelSpec:
        spec = super().get_kernel_spec(kernel_name)
        if kernel_name == "python3":
            spec.argv = [*spec.argv, "--ext=companion.cli.my_lessons.advice"]
        return spec


class LessonFiles(AsyncLargeFileManager):
    async def get(self, path: str, content: bool = True, *args: Any, **options: Any) -> Any:
        file = Path(self._get_os_path(path.strip("/")))  # type: ignore[no-untyped-call]
        if content and file.name == HOME and file.exists():
            with suppress(OSError):  # In a folder that cannot be written to, the page opens as it is.
                write_home(file.parent)
        return _with_cards(await super().get(path, content, *args, **options))  # type: ignore[no-untyped-call]

    async def save(self, model: dict[str, Any], path: str = "") -> Any:
        return await super().save(_with_cards(model), path)  # type: ignore[no-untyped-call]


def _with_cards(model: dict[str, Any]) -> dict[str, Any]:
    """A widget ends with its kernel, and JupyterLab would show an error where its card is there to be shown."""
    if model.get("type") == "notebook" and model.get("content"):
        for cell in model["content"].get("cells", []):
            for output in cell.get("outputs", []):
                if "text/html" in output.get("data", {}):
                    output["data"].pop(WIDGET_VIEW, None)
    return model
