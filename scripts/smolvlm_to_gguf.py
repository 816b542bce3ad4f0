"""Convert SmolVLM's published weights to the two files that llama.cpp loads.

conda-forge's llama.cpp comes without its converter, which also needs PyTorch.
"""

import argparse
import json
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gguf
import numpy as np
from gguf.utility import SafetensorsLocal
from numpy.typing import NDArray

Tensor = NDArray[np.float32]

IMAGE_TENSORS = ("model.vision_model.", "model.connector.")


def read_json(path: Path) -> Any:
    return json.loads(path.read_text(encoding="utf-8"))


def read_tensors(source: Path) -> Iterator[tuple[str, Tensor]]:
    for name, tensor in SafetensorsLocal(source / "model.safetensors").tensors.items():
        if tensor.dtype != "BF16":
            raise ValueError(f"{name} is {tensor.dtype}, and SmolVLM's weights are BF16")
        values = gguf.dequantize(tensor.mmap_bytes(), gguf.GGMLQuantizationType.BF16)
        yield name, values.reshape(tensor.shape)


def add_tensor(writer: gguf.GGUFWriter, names: gguf.TensorNameMap, name: str, tensor: Tensor) -> None:
    renamed = names.get_name(name, try_suffixes=(".weight", ".bias"))
    if renamed is None:
        raise ValueError(f"GGUF has no name for the tensor {name}")
    # llama.cpp wants norms, biases and the image's embeddings in full precision.
    if tensor.ndim != 2 or ".embeddings." in name:
        writer.add_tensor(renamed, tensor)
    else:
        kind = gguf.GGMLQuantizationType.Q8_0
        writer.add_tensor(renamed, gguf.quantize(tensor, kind), raw_dtype=kind)


def interleave(weights: Tensor, heads: int) -> Tensor:
    """Reorder rows for RoPE: transformers pairs a head's halves, llama.cpp its neighbours."""
    rows, columns = weights.shape
    return weights.reshape(heads, 2, -1, columns).swapaxes(1, 2).reshape(rows, columns)


def add_tokenizer(writer: gguf.GGUFWriter, source: Path) -> None:
    tokenizer = read_json(source / "tokenizer.json")
    special = {token["content"]: token["id"] for token in tokenizer["added_tokens"]}
    ids = tokenizer["model"]["vocab"] | special
    tokens = sorted(ids, key=ids.get)
    writer.add_tokenizer_model("gpt2")
    writer.add_tokenizer_pre("smollm")
    writer.add_token_list(tokens)
    writer.add_token_types([gguf.TokenType.CONTROL if token in special else gguf.TokenType.NORMAL for token in tokens])
    gguf.SpecialVocab(source, load_merges=True).add_to_gguf(writer)


def language_model(source: Path) -> gguf.GGUFWriter:
    config = read_json(source / "config.json")["text_config"]
    heads, kv_heads = config["num_attention_heads"], config["num_key_value_heads"]
    writer = gguf.GGUFWriter(None, "llama")
    writer.add_block_count(config["num_hidden_layers"])
    writer.add_context_length(config["max_position_embeddings"])
    writer.add_embedding_length(config["hidden_size"])
    writer.add_feed_forward_length(config["intermediate_size"])
    writer.add_head_count(heads)
    writer.add_head_count_kv(kv_heads)
    writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
    writer.add_rope_freq_base(config["rope_theta"])
    add_tokenizer(writer, source)

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.LLAMA, config["num_hidden_layers"])
    for name, tensor in read_tensors(source):
        if name.startswith(IMAGE_TENSORS):
            continue
        if name.endswith("q_proj.weight"):
            tensor = interleave(tensor, heads)
        elif name.endswith("k_proj.weight"):
            tensor = interleave(tensor, kv_heads)
        add_tensor(writer, names, name.replace("text_model.", ""), tensor)
    return writer


def projector(source: Path, long_edge: int | None) -> gguf.GGUFWriter:
    config = read_json(source / "config.json")
    vision = config["vision_config"]
    preprocessor = read_json(source / "preprocessor_config.json")
    writer = gguf.GGUFWriter(None, "clip")
    writer.add_type(gguf.GGUFType.MMPROJ)
    writer.add_clip_has_vision_encoder(True)
    writer.add_clip_projector_type(gguf.VisionProjectorType.IDEFICS3)
    writer.add_vision_projector_scale_factor(config["scale_factor"])
    writer.add_vision_projection_dim(config["text_config"]["hidden_size"])
    writer.add_vision_block_count(vision["num_hidden_layers"])
    writer.add_vision_embedding_length(vision["hidden_size"])
    writer.add_vision_feed_forward_length(vision["intermediate_size"])
    writer.add_vision_head_count(vision["num_attention_heads"])
    writer.add_vision_attention_layernorm_eps(vision["layer_norm_eps"])
    writer.add_vision_use_gelu(True)
    writer.add_vision_image_size(vision["image_size"])
    writer.add_vision_patch_size(vision["patch_size"])
    writer.add_vision_image_mean(preprocessor["image_mean"])
    writer.add_vision_image_std(preprocessor["image_std"])
    writer.add_vision_preproc_image_size(long_edge or preprocessor["size"]["longest_edge"])

    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.MMPROJ, vision["num_hidden_layers"])
    for name, tensor in read_tensors(source):
        if name.startswith(IMAGE_TENSORS):
            add_tensor(writer, names, name, tensor)
    return writer


def save(writer: gguf.GGUFWriter, path: Path) -> None:
    writer.write_header_to_file(path)
    writer.write_kv_data_to_file()
    writer.write_tensors_to_file()
    writer.close()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path, help="a folder with the model's files from Hugging Face")
    parser.add_argument("target", type=Path, help="the folder for model.gguf and mmproj.gguf")
    parser.add_argument("--long-edge", type=int, help="scale images to this many pixels (default: the model's own)")
    args = parser.parse_args()
    args.target.mkdir(parents=True, exist_ok=True)
    save(language_model(args.source), args.target / "model.gguf")
    save(projector(args.source, args.long_edge), args.target / "mmproj.gguf")


if __name__ == "__main__":
    main()
