"""What transformers makes of some photos and texts: answers.py FOLDER.

It reads FOLDER/*.png, builds seeded models in FOLDER, downloads two real ones, and writes FOLDER/answers.json.
"""
import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers as tf
from huggingface_hub import snapshot_download
from PIL import Image

Case = dict[str, Any]
FOLDER = Path(sys.argv[1])
PHOTOS = [Image.open(path).convert("RGB") for path in sorted(FOLDER.glob("*.png"))]
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406]), np.array([0.229, 0.224, 0.225])
TINY: dict[str, Any] = {"hidden_size": 48, "num_hidden_layers": 2, "num_attention_heads": 3}


def download(name: str) -> Path:
    return Path(snapshot_download(name, allow_patterns=["*.json", "model.safetensors"]))


def save(name: str, model: Any, dtype: torch.dtype = torch.float32, shard: str = "5GB") -> Path:
    """Stirs the biases and norms, which start as zeros and ones, so that leaving one out shows."""
    for parameter in model.parameters():
        if parameter.ndim == 1:
            parameter.add_(0.1 * torch.randn_like(parameter))
    model.to(dtype).save_pretrained(FOLDER / name, max_shard_size=shard)
    return FOLDER / name


def load(folder: Path) -> Any:
    return tf.AutoModel.from_pretrained(folder, dtype=torch.float32)


def dino(name: str, folder: Path, patches: int) -> Case:
    model, rows = load(folder), []
    side, registers = model.config.patch_size, getattr(model.config, "num_register_tokens", 0)
    for photo in PHOTOS:
        down = min(patches, max(1, round((patches * photo.height / photo.width) ** 0.5)))
        resized = photo.resize((patches // down * side, down * side), Image.Resampling.BICUBIC)
        pixels = torch.tensor((np.asarray(resized) / 255 - MEAN) / DEVIATION, dtype=torch.float32)
        tokens = model(pixel_values=pixels.permute(2, 0, 1)[None]).last_hidden_state[0]
        rows.append(torch.cat([tokens[0], tokens[1 + registers:].mean(0)]).tolist())
    return {"name": name, "folder": str(folder), "patches": patches, "photos": rows}


def texts(vocabulary: int, lengths: list[int]) -> list[list[int]]:
    return [[vocabulary - 2, *torch.randint(3, vocabulary - 2, (n - 2,)).tolist(), vocabulary - 1] for n in lengths]


def bert(name: str, folder: Path) -> Case:
    model = load(folder)
    ids = texts(model.config.vocab_size, [2, 5, 17, 100])
    rows = [model(input_ids=torch.tensor([text])).last_hidden_state[0].mean(0).tolist() for text in ids]
    return {"name": name, "folder": str(folder), "ids": ids, "texts": rows}


def clip(name: str, folder: Path, **settings: Any) -> Case:
    model, processor = load(folder), tf.CLIPImageProcessorPil(**settings)
    processor.save_pretrained(folder)
    ids = texts(model.config.text_config.vocab_size, [2, 7, 20, 77])
    ids.append(ids[1] + ids[1][1:])  # it is read at the first end
    photos = model.get_image_features(**processor(PHOTOS, return_tensors="pt")).pooler_output
    rows = [model.get_text_features(input_ids=torch.tensor([text])).pooler_output[0].tolist() for text in ids]
    return {"name": name, "folder": str(folder), "photos": photos.tolist(), "ids": ids, "texts": rows}


def tiny_clip(activation: str, end: int) -> Any:
    tower = TINY | {"intermediate_size": 100, "hidden_act": activation}
    return tf.CLIPModel(tf.CLIPConfig(
        text_config=tower | {"vocab_size": 99, "bos_token_id": 97, "eos_token_id": end},
        vision_config=tower | {"image_size": 30, "patch_size": 6}, projection_dim=20))


def cases() -> Iterator[Case]:
    yield dino("dinov2-small", download("facebook/dinov2-small"), 256)
    yield bert("all-MiniLM-L6-v2", download("sentence-transformers/all-MiniLM-L6-v2"))
    lively = TINY | {"initializer_range": 0.2}
    registers = tf.Dinov2WithRegistersModel(tf.Dinov2WithRegistersConfig(**lively, use_swiglu_ffn=True))
    registers.embeddings.register_tokens.normal_()
    yield dino("registers and SwiGLU in bfloat16", save("registers", registers, torch.bfloat16), 30)
    plain = tf.Dinov2Model(tf.Dinov2Config(**lively, qkv_bias=False, image_size=56, hidden_act="gelu_new"))
    yield dino("more patches than positions", save("plain", plain), 70)
    yield bert("BERT with a head", save("head", tf.BertForMaskedLM(tf.BertConfig(**lively, vocab_size=99))))
    yield clip("tiny CLIP in float16 shards", save("shards", tiny_clip("gelu", 98), torch.float16, "50KB"),
               size={"shortest_edge": 37}, crop_size=30, image_mean=[0.4, 0.5, 0.6], image_std=0.5)
    yield clip("tiny CLIP of old", save("old", tiny_clip("quick_gelu", 2)),
               size={"height": 30, "width": 30}, do_center_crop=False, resample=2)
    yield clip("CLIP at full size", save("full", tf.CLIPModel(tf.CLIPConfig())))


torch.manual_seed(1)
with torch.no_grad():
    (FOLDER / "answers.json").write_text(json.dumps(list(cases())))
