"""Writes BERT's and CLIP's real tokenizers in each layout that checkpoints ship, with the ids that Python gives.

Usage: reference.py FOLDER LIMIT < texts.json. Each layout gets a folder of its own, with the ids in ids.json.
It exits with 3 if a package or the download is not to be had.
"""

import gzip
import importlib.util
import json
import shutil
import sys
from pathlib import Path

UNAVAILABLE = 3
START, END = "<|startoftext|>", "<|endoftext|>"
CLIP_MERGES = 48894


def write_clip(folder: Path, package: Path) -> None:
    """Lays out the vocabulary in the open_clip_torch package as transformers does."""
    with gzip.open(package / "bpe_simple_vocab_16e6.txt.gz", "rt", encoding="utf-8") as file:
        merges = file.read().split("\n")[1 : CLIP_MERGES + 1]
    visible = [*range(0x21, 0x7F), *range(0xA1, 0xAD), *range(0xAE, 0x100)]
    letters = [chr(code) for code in [*visible, *range(0x100, 0x200 - len(visible))]]
    tokens = [*letters, *(letter + "</w>" for letter in letters), *(m.replace(" ", "") for m in merges), START, END]
    folder.mkdir()
    (folder / "vocab.json").write_text(json.dumps({token: i for i, token in enumerate(tokens)}))
    (folder / "merges.txt").write_text("\n".join(["#version: 0.2", *merges, ""]), encoding="utf-8")


def main(root: Path, limit: int) -> None:
    open_clip = importlib.util.find_spec("open_clip")
    if open_clip is None or open_clip.origin is None or importlib.util.find_spec("transformers") is None:
        print("this Python lacks transformers or open_clip_torch", file=sys.stderr)
        sys.exit(UNAVAILABLE)
    from huggingface_hub import hf_hub_download
    from transformers import BertTokenizer, CLIPTokenizer

    for layout, name in [("bert-json", "tokenizer.json"), ("bert-vocab", "vocab.txt"), ("bert-cased", "vocab.txt")]:
        (root / layout).mkdir()
        try:
            shutil.copy(hf_hub_download("sentence-transformers/all-MiniLM-L6-v2", name), root / layout / name)
        except OSError as error:
            print(error, file=sys.stderr)
            sys.exit(UNAVAILABLE)
    cased = {"do_lower_case": False, "tokenize_chinese_chars": False}
    (root / "bert-cased/tokenizer_config.json").write_text(json.dumps(cased))

    write_clip(root / "clip-vocab", Path(open_clip.origin).parent)
    shutil.copytree(root / "clip-vocab", root / "clip-config")
    start = {"__type": "AddedToken", "content": START, "normalized": True}
    (root / "clip-config/tokenizer_config.json").write_text(json.dumps({"bos_token": start, "pad_token": "!"}))
    CLIPTokenizer.from_pretrained(root / "clip-vocab").save_pretrained(root / "clip-json")

    texts = json.load(sys.stdin.buffer)
    for folder in root.iterdir():
        tokenizer = (CLIPTokenizer if folder.name.startswith("clip") else BertTokenizer).from_pretrained(folder)
        ids = tokenizer(texts, truncation=True, max_length=limit)["input_ids"]
        (folder / "ids.json").write_text(json.dumps(ids))


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
