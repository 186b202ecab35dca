"""The runtimes that egsh's networks are timed against: networks.py FOLDER MODEL.

It reads the photos in FOLDER/squares, writes a seeded CLIP ViT-B/32 to FOLDER/clip, and prints a line of JSON for
each runtime: its best rate from files, and its cosines to the first runtime of the same work.
"""
import json
import os
import sys
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
import openvino
import torch
import transformers
from onnxruntime.quantization import QuantType, quantize_dynamic
from PIL import Image

FOLDER = Path(sys.argv[1])
PHOTOS = sorted((FOLDER / "squares").glob("*.jpg"))
CORES = os.cpu_count() or 1
if hasattr(os, "sched_getaffinity"):
    CORES = len(os.sched_getaffinity(0))
MEAN, DEVIATION = np.array([0.485, 0.456, 0.406], np.float32), np.array([0.229, 0.224, 0.225], np.float32)
TEXTS, TEXT_LENGTH, ROUNDS = 512, 8, 2

Forward = Callable[[np.ndarray], np.ndarray]
Runtime = Callable[[list[Any]], np.ndarray]


class Tower(torch.nn.Module):  # type: ignore[misc,unused-ignore]
    def __init__(self, model: Any, embed: Callable[[Any, Any], Any]) -> None:
        super().__init__()
        self.model, self.embed = model.eval(), embed

    def forward(self, x: Any) -> Any:
        return self.embed(self.model, x)


def dino_embedding(model: Any, x: Any) -> Any:
    tokens = model(pixel_values=x).last_hidden_state
    return torch.cat([tokens[:, 0], tokens[:, 1:].mean(1)], 1)


def pixels(path: Path) -> np.ndarray:
    photo = Image.open(path).convert("RGB").resize((224, 224), Image.Resampling.BICUBIC)
    return np.ascontiguousarray(((np.asarray(photo, np.float32) / 255 - MEAN) / DEVIATION).transpose(2, 0, 1))


def batched(forward: Forward, read: Callable[[Any], np.ndarray], size: int, threads: int = 1) -> Runtime:
    def run(items: list[Any]) -> np.ndarray:
        with ThreadPoolExecutor(threads) as pool:
            return np.concatenate(list(pool.map(
                lambda i: forward(np.stack([read(item) for item in items[i:i + size]])), range(0, len(items), size))))
    return run


def pytorch(tower: Tower, bfloat: bool) -> Runtime:
    def forward(x: np.ndarray) -> np.ndarray:
        with torch.inference_mode(), torch.autocast("cpu", torch.bfloat16, enabled=bfloat):
            return tower(torch.from_numpy(x)).float().numpy()
    return batched(forward, pixels, 8)


def export(tower: Tower, example: np.ndarray) -> Path:
    path = FOLDER / "float32.onnx"
    torch.onnx.export(tower, (torch.from_numpy(np.stack([example] * 2)),), path, input_names=["x"],
                      dynamic_axes={"x": {0: "batch"}}, dynamo=False, opset_version=17)
    return path


def onnx(path: Path, read: Callable[[Any], np.ndarray], size: int) -> Runtime:
    """Gives each core a batch of its own, which is faster than sharing each batch."""
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    session = onnxruntime.InferenceSession(path, options)
    return batched(lambda x: session.run(None, {"x": x})[0], read, size, CORES)


def in_eight_bits(path: Path) -> Path:
    quantize_dynamic(path, FOLDER / "int8.onnx", weight_type=QuantType.QInt8, per_channel=True,
                     op_types_to_quantize=["MatMul"])
    return FOLDER / "int8.onnx"


def vino(path: Path, precision: str) -> Runtime:
    core = openvino.Core()
    model = core.read_model(path)
    model.reshape([1, 3, 224, 224])
    compiled = core.compile_model(model, "CPU", {"NUM_STREAMS": CORES, "INFERENCE_PRECISION_HINT": precision})

    def run(paths: list[Path]) -> np.ndarray:
        rows: dict[int, np.ndarray] = {}
        queue = openvino.AsyncInferQueue(compiled, 2 * CORES)
        queue.set_callback(lambda request, i: rows.update({i: request.get_output_tensor().data.copy()}))
        for i, photo in enumerate(paths):
            queue.start_async(pixels(photo)[None], i)
        queue.wait_all()
        return np.concatenate([rows[i] for i in range(len(paths))])
    return run


def dino_runtimes() -> Iterator[tuple[str, Runtime]]:
    tower = Tower(transformers.AutoModel.from_pretrained(sys.argv[2]), dino_embedding)
    path = export(tower, pixels(PHOTOS[0]))
    yield "PyTorch float32", pytorch(tower, False)
    yield "ONNX Runtime float32", onnx(path, pixels, 1)
    yield "ONNX Runtime int8", onnx(in_eight_bits(path), pixels, 1)
    yield "OpenVINO float32", vino(path, "f32")
    if "BF16" in openvino.Core().get_property("CPU", "OPTIMIZATION_CAPABILITIES"):
        yield "PyTorch bfloat16", pytorch(tower, True)
        yield "OpenVINO bfloat16", vino(path, "bf16")


def clip_image_runtimes(clip: Any) -> Iterator[tuple[str, Runtime]]:
    tower = Tower(clip, lambda model, x: model.get_image_features(pixel_values=x).pooler_output)
    path = export(tower, pixels(PHOTOS[0]))
    yield "ONNX Runtime float32", onnx(path, pixels, 8)
    yield "ONNX Runtime int8", onnx(in_eight_bits(path), pixels, 8)


def clip_text_runtimes(clip: Any, example: np.ndarray) -> Iterator[tuple[str, Runtime]]:
    tower = Tower(clip, lambda model, x: model.get_text_features(input_ids=x).pooler_output)
    yield "ONNX Runtime float32", onnx(export(tower, example), np.asarray, 64)


def race(work: str, runtimes: Iterator[tuple[str, Runtime]], items: list[Any]) -> None:
    exact = None
    for name, run in runtimes:
        run(items[:8])
        seconds = []
        for _ in range(ROUNDS):
            start = time.perf_counter()
            rows = run(items)
            seconds.append(time.perf_counter() - start)
        rows = rows / np.linalg.norm(rows, axis=1, keepdims=True)
        exact = rows if exact is None else exact
        cosines = (rows * exact).sum(1)
        print(json.dumps({"Work": work, "Runtime": name, "Rate": len(items) / min(seconds),
                          "Mean": float(cosines.mean()), "Least": float(cosines.min())}), flush=True)


def main() -> None:
    torch.set_num_threads(CORES)
    torch.manual_seed(1)
    clip = transformers.CLIPModel(transformers.CLIPConfig())
    clip.save_pretrained(FOLDER / "clip")
    texts = [np.array([49406] + [1000 + i] * (TEXT_LENGTH - 2) + [49407]) for i in range(TEXTS)]
    race("CLIP texts", clip_text_runtimes(clip, texts[0]), texts)
    race("CLIP photos", clip_image_runtimes(clip), PHOTOS)
    race("DINOv2 photos", dino_runtimes(), PHOTOS)


if __name__ == "__main__":
    main()
