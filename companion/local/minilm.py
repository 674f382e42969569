"""all-MiniLM-L6-v2 in the engine's format, so that embeddings need no second engine. No number in it changes."""

import tempfile
from pathlib import Path

import gguf
from safetensors import SafetensorError
from safetensors.numpy import load_file

from companion.errors import SetupError
from companion.files import write_whole

LAYERS = 6
MARKS = {"[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]"}


def convert(weights: Path, vocabulary: Path, target: Path) -> None:
    try:
        with tempfile.TemporaryDirectory() as scratch:
            _write(weights, vocabulary, draft := Path(scratch, target.name))
            write_whole(target, draft.read_bytes())
    except (SafetensorError, ValueError):
        raise SetupError(f"The files in {target.parent} are damaged. Delete them, and run the cell again.") from None
    except OSError as error:
        raise SetupError(f"{target} cannot be saved ({error.strerror}). Free some disk, and try again.") from None


def _write(weights: Path, vocabulary: Path, target: Path) -> None:
    model = gguf.GGUFWriter(target, "bert")
    model.add_block_count(LAYERS)
    model.add_context_length(512)
    model.add_embedding_length(384)
    model.add_feed_forward_length(1536)
    model.add_head_count(12)
    model.add_layer_norm_eps(1e-12)
    model.add_causal_attention(False)
    model.add_pooling_type(gguf.PoolingType.MEAN)

    words = vocabulary.read_text(encoding="utf-8").removesuffix("\n").split("\n")
    model.add_tokenizer_model("bert")
    model.add_token_type_count(2)
    model.add_token_list([_respelt(word) for word in words])
    model.add_token_types([gguf.TokenType.CONTROL if word in MARKS else gguf.TokenType.NORMAL for word in words])
    model.add_bos_token_id(words.index("[CLS]"))
    model.add_sep_token_id(words.index("[SEP]"))

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, LAYERS)
    for name, tensor in load_file(weights).items():
        if not name.startswith(("pooler.", "embeddings.position_ids")):  # A mean of the tokens uses neither.
            model.add_tensor(names.get_name(name, try_suffixes=(".weight", ".bias")) or name, tensor)
    model.write_header_to_file()
    model.write_kv_data_to_file()
    model.write_tensors_to_file()
    model.close()


def _respelt(word: str) -> str:
    """BERT marks a piece that continues a word, and llama.cpp one that begins it."""
    return word if word in MARKS else word[2:] if word.startswith("##") else f"\u2581{word}"
