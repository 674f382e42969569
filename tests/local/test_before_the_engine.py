"""What needs no model to run. tests/engine does the rest."""

import json
import os
import random
import struct
from types import SimpleNamespace

import pytest

from companion import SetupError
from companion.cli import main
from companion.local import LocalModel, LocalWire
from companion.local.models import require_engine
from companion.local.server import Server, require_memory
from companion.models.transport import make_client


def header(architecture):
    texts = [struct.pack("<Q", len(text)) + text for text in (b"general.architecture", architecture)]
    return b"GGUF" + struct.pack("<IQQ", 3, 0, 1) + struct.pack("<I", 8).join(texts) + bytes(100)


@pytest.mark.parametrize(
    ("name", "architecture", "expected"),
    [("any näme.gguf", b"smollm3", "SmolLM3-3B"), ("SmolLM3-3B.gguf", b"qwen3", "SmolLM3-3B (qwen3)")],
)
def test_a_file_is_known_by_its_architecture_and_not_its_name(tmp_path, name, architecture, expected):
    (file := tmp_path / name).write_bytes(header(architecture))
    model = LocalModel.of(file)
    assert model == LocalModel.of(f' "{file}" ') == LocalModel(expected, file.resolve())
    assert ("chat_template" in model.settings()) == (architecture == b"smollm3")


def test_a_damaged_header_never_gives_another_error(tmp_path):
    chance, whole, file = random.Random(0), header(b"llama"), tmp_path / "m.gguf"
    for cut in [*[whole[:end] for end in range(70)], *[chance.randbytes(200) for _ in range(20)], b"<html>" + whole]:
        file.write_bytes(cut)
        with pytest.raises(SetupError, match="damaged, or is not a GGUF file"):
            LocalModel.of(file)


@pytest.mark.parametrize("model", ["nowhere.gguf", ".", "qwen3:4b", "sk-secret-in-the-wrong-place"])
def test_anything_but_a_file_says_what_model_takes(model):
    with pytest.raises(SetupError, match="path of a GGUF file") as error:
        LocalModel.of(model)
    assert "secret" not in str(error.value)


@pytest.mark.parametrize(
    ("system", "machine", "mac", "step"),
    [
        ("Linux", "x86_64", "", r"extra `local`(.|\n)*%pip install xllamacpp"),
        ("Darwin", "arm64", "15.1", "extra `local`"),
        ("Darwin", "x86_64", "12.7", 'not built for this computer.*connect\\("ollama"\\)'),
        ("Windows", "ARM64", "", "not built for this computer"),
    ],
)
def test_a_missing_engine_says_whether_it_can_be_installed(monkeypatch, system, machine, mac, step):
    computer = {"system": system, "machine": machine, "mac_ver": [mac], "platform": system}
    answers = {name: lambda value=value, **_: value for name, value in computer.items()}
    monkeypatch.setattr("companion.local.models.platform", SimpleNamespace(**answers))
    monkeypatch.setattr("companion.local.models.find_spec", lambda name: name != "xllamacpp")
    with pytest.raises(SetupError, match=step):
        require_engine()


def test_too_little_memory_is_refused_with_both_figures(monkeypatch):
    monkeypatch.setattr("psutil.virtual_memory", lambda: SimpleNamespace(total=1.5e9, available=1.5e9))
    monkeypatch.setattr("psutil.swap_memory", lambda: SimpleNamespace(free=0))
    require_memory(100_000_000)
    with pytest.raises(SetupError, match=r"needs about \d\.\d GB of memory, and 1\.5 GB is free"):
        require_memory(1_900_000_000)


@pytest.mark.parametrize(
    "content",
    ["", "[]", "{}", pytest.param(json.dumps({"pid": os.getpid(), "port": 1, "key": "k"}), id="another process")],
)
def test_a_card_that_is_damaged_or_names_another_process_is_no_server(tmp_path, content):
    (card := tmp_path / "card.json").write_text(content, encoding="utf-8")
    assert Server.on(card) is None


def test_listing_the_model_or_naming_another_embedder_fetches_nothing(tmp_path):
    client = make_client(LocalWire(LocalModel()))
    assert [model.id for model in client.models.list()] == ["SmolLM3-3B"]
    with pytest.raises(SetupError, match="embeds only with.*all-MiniLM-L6-v2"):
        client.embeddings.create(model="text-embedding-3-small", input="hello")
    assert not list(tmp_path.iterdir())


def test_the_doctor_downloads_nothing(tmp_path, capsys, monkeypatch):
    pytest.importorskip("xllamacpp")
    monkeypatch.setattr("companion.local.checkup.require_memory", lambda size: None)
    main(["doctor", "local"])
    said = capsys.readouterr().out
    assert "not downloaded yet" in said and "1.9 GB" in said and "companion doctor local --stop" in said
    assert not list(tmp_path.iterdir())
    assert main(["doctor", "--stop"]) == 2
