"""The models that run here: where their weights come from, and how the engine is set for each."""

import os
import platform
import re
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path

from companion.errors import SetupError
from companion.local.weights import Published
from companion.wire import Json

COURSE_MODEL = "SmolLM3-3B"
EMBEDDING_MODEL = "sentence-transformers/all-MiniLM-L6-v2"
SERVER_NAME = "llama.cpp through xllamacpp"
CONTEXT_TOKENS = 8192
EMBEDDING_TOKENS = 512

COURSE_WEIGHTS = Published(
    "ggml-org/SmolLM3-3B-GGUF", "SmolLM3-Q4_K_M.gguf", "4965cb60b150737b68a0408c36aeefb65078f894"
)
_MINILM_REVISION = "1110a243fdf4706b3f48f1d95db1a4f5529b4d41"
MINILM_WEIGHTS = Published(EMBEDDING_MODEL, "model.safetensors", _MINILM_REVISION)
MINILM_WORDS = Published(EMBEDDING_MODEL, "vocab.txt", _MINILM_REVISION)

_EXTRA = ("xllamacpp", "huggingface_hub", "gguf", "safetensors")
_WITH_A_WHEEL = {"Linux": ("x86_64", "aarch64"), "Darwin": ("x86_64", "arm64"), "Windows": ("AMD64",)}
# In a GGUF header, a key is followed by the code of its type (8 is text), the text's length, and the text.
_ARCHITECTURE = re.compile(rb"general\.architecture\x08\0{3}(.)\0{7}(.{64})", re.DOTALL)


@dataclass(frozen=True)
class LocalModel:
    name: str = COURSE_MODEL
    file: Path | None = None
    """None for the published weights, which are downloaded when they are first needed."""

    @classmethod
    def of(cls, model: str | Path | None) -> "LocalModel":
        """The course's model, or the one in a GGUF file. Nothing is started or downloaded."""
        typed = str(model or "").strip().strip("\"'")  # Windows copies a path with quote marks.
        if typed.lower() in ("", COURSE_MODEL.lower()):
            return cls()
        file = Path(os.path.realpath(os.path.expanduser(typed)))
        architecture = _architecture_of(file)
        return cls(COURSE_MODEL if architecture == "smollm3" else f"{Path(typed).stem} ({architecture})", file)

    def prepare(self) -> Path:
        """The file of weights, once everything that the server needs is here."""
        require_engine()
        return self.file or COURSE_WEIGHTS.fetch()

    def settings(self) -> Json:
        """By the names of llama.cpp's own parameters."""
        common = {
            "n_ctx": CONTEXT_TOKENS,
            "n_predict": 1000,
            "cache_ram_mib": 512,  # For other conversations than the last. The default would take 8 GB.
            "sampling.temp": 0.6,
            "sampling.top_p": 0.95,
        }
        if self.name != COURSE_MODEL:
            return common
        return common | {
            "chat_template": Path(__file__).with_name("smollm3.jinja").read_text(encoding="utf-8"),
            "antiprompt": ["\n \n \n", "\n \n\n \n"],  # After a tool call, it can write blank lines for ever.
        }


class Embedder(LocalModel):
    def __init__(self) -> None:
        super().__init__(EMBEDDING_MODEL)

    def prepare(self) -> Path:
        require_engine()
        file = MINILM_WEIGHTS.path.with_suffix(".gguf")
        if not file.exists():
            from companion.local.minilm import convert

            convert(MINILM_WEIGHTS.fetch(), MINILM_WORDS.fetch(), file)
        return file

    def settings(self) -> Json:
        return {"embedding": True, "cache_ram_mib": 0} | dict.fromkeys(
            ("n_ctx", "n_batch", "n_ubatch"), EMBEDDING_TOKENS
        )


def require_engine() -> None:
    if all(map(find_spec, _EXTRA)):
        return
    mac_version = platform.mac_ver()[0].partition(".")[0]
    if platform.machine() not in _WITH_A_WHEEL.get(platform.system(), ()) or int(mac_version or 13) < 13:
        raise SetupError(
            f"The local model's engine is not built for this computer ({platform.platform(terse=True)}, "
            f'{platform.machine()}). Use connect("ollama"), or run the lesson in Colab: see docs/local.md.'
        )
    raise SetupError(
        "The local model needs the course's extra `local`, which is not installed. In the course's folder, run "
        'python -m pip install ".[local]", or run this in a cell, and then try again:\n'
        f"  %pip install {' '.join(_EXTRA)}"
    )


def _architecture_of(file: Path) -> str:
    """Read here, since the gguf package takes seconds to go through the whole header."""
    try:
        with file.open("rb") as opened:
            start = opened.read(65536)
    except OSError as error:
        shown = file if file.suffix.lower() == ".gguf" else "That model"  # It may be a key in the wrong place.
        raise SetupError(
            f"{shown} cannot be opened ({error.strerror}). "
            f'With "local", model= is the path of a GGUF file. Leave it out to use {COURSE_MODEL}.'
        ) from None
    found = _ARCHITECTURE.search(start)
    if not (start.startswith(b"GGUF") and found):
        raise SetupError(f"{file} is damaged, or is not a GGUF file. Copy or download it again.")
    return found[2][: ord(found[1])].decode("ascii", "replace")
