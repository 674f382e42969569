"""SmolLM2-135M-Instruct as a GGUF file: a real chat model that is small enough to test the engine with."""

import json

import gguf
import numpy
from huggingface_hub import hf_hub_download
from safetensors import deserialize

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"


def fetch(name):
    with open(hf_hub_download(REPOSITORY, name), "rb") as file:
        return file.read()


def build(path):
    config, tokenizer = json.loads(fetch("config.json")), json.loads(fetch("tokenizer.json"))
    model = gguf.GGUFWriter(path, "llama")
    model.add_block_count(config["num_hidden_layers"])
    model.add_context_length(config["max_position_embeddings"])
    model.add_embedding_length(config["hidden_size"])
    model.add_feed_forward_length(config["intermediate_size"])
    model.add_head_count(config["num_attention_heads"])
    model.add_head_count_kv(config["num_key_value_heads"])
    model.add_layer_norm_rms_eps(config["rms_norm_eps"])
    model.add_rope_freq_base(config["rope_theta"])

    words = sorted(tokenizer["model"]["vocab"], key=tokenizer["model"]["vocab"].get)
    marks = {added["content"] for added in tokenizer["added_tokens"]}
    model.add_tokenizer_model("gpt2")
    model.add_tokenizer_pre("smollm")
    model.add_token_list(words)
    model.add_token_types([gguf.TokenType.CONTROL if word in marks else gguf.TokenType.NORMAL for word in words])
    model.add_token_merges(tokenizer["model"]["merges"])
    model.add_bos_token_id(config["bos_token_id"])
    model.add_eos_token_id(config["eos_token_id"])
    model.add_chat_template(json.loads(fetch("tokenizer_config.json"))["chat_template"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    half_a_head = config["hidden_size"] // config["num_attention_heads"] // 2
    for name, stored in deserialize(fetch("model.safetensors")):
        bfloat16 = numpy.frombuffer(stored["data"], numpy.uint16).reshape(stored["shape"])
        tensor = (bfloat16.astype(numpy.uint32) << 16).view(numpy.float32)
        if name.endswith(("q_proj.weight", "k_proj.weight")):  # llama.cpp interleaves the two halves of each head.
            tensor = tensor.reshape(-1, 2, half_a_head, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)
        kind = gguf.GGMLQuantizationType.Q8_0 if tensor.ndim == 2 else gguf.GGMLQuantizationType.F32
        model.add_tensor(names.get_name(name, try_suffixes=[".weight"]), gguf.quantize(tensor, kind), raw_dtype=kind)
    model.write_header_to_file()
    model.write_kv_data_to_file()
    model.write_tensors_to_file()
    model.close()
    return path
