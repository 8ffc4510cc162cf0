"""SmolLM2-135M-Instruct, written in the format that llama.cpp serves."""

import json
from pathlib import Path

import gguf
import ml_dtypes
import numpy as np
import safetensors
from huggingface_hub import hf_hub_download

REPOSITORY = "HuggingFaceTB/SmolLM2-135M-Instruct"
REVISION = "12fd25f77366fa6b3b4b768ec3050bf629380bac"


def fetch(name):
    return Path(hf_hub_download(REPOSITORY, name, revision=REVISION)).read_bytes()


def write_gguf(path):
    config, writer = json.loads(fetch("config.json")), gguf.GGUFWriter(path, "llama")
    layers, width = config["num_hidden_layers"], config["hidden_size"]
    head = width // config["num_attention_heads"]
    writer.add_block_count(layers)
    writer.add_embedding_length(width)
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(config["num_attention_heads"])
    writer.add_head_count_kv(config["num_key_value_heads"])
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, config)
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, layers)
    for name, tensor in safetensors.deserialize(fetch("model.safetensors")):
        weights = np.frombuffer(tensor["data"], ml_dtypes.bfloat16).reshape(tensor["shape"])
        if "q_proj" in name or "k_proj" in name:  # llama.cpp rotates neighbours, not halves.
            weights = weights.reshape(-1, 2, head // 2, width).swapaxes(1, 2).reshape(-1, width)
        kind = np.float32 if weights.ndim == 1 else np.float16
        writer.add_tensor(names.get_name(name, [".weight"]), weights.astype(kind))
    writer.write_header_to_file()
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def add_tokenizer(writer, config):
    tokenizer = json.loads(fetch("tokenizer.json"))
    vocabulary = tokenizer["model"]["vocab"]
    special = {token["content"] for token in tokenizer["added_tokens"]}
    tokens = sorted(vocabulary, key=vocabulary.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types(
        [gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens]
    )
    writer.add_token_merges(tokenizer["model"]["merges"])
    writer.add_bos_token_id(config["bos_token_id"])
    writer.add_eos_token_id(config["eos_token_id"])
    writer.add_add_bos_token(False)
    writer.add_chat_template(json.loads(fetch("tokenizer_config.json"))["chat_template"])
