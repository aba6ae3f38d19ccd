"""Compiles distilgpt2 through torch-mlir, checks it against PyTorch, and times both.

The model is downloaded from the Hugging Face hub, unless a folder is given.
"""

import argparse
import statistics
import sys
import time
from collections.abc import Callable

import numpy as np
import tk_mlir
import torch
from torch_mlir import fx
from transformers import AutoModelForCausalLM, AutoTokenizer

PROMPT = "A compiler turns a program into one that does the same, only faster. "
# Relative to the largest logit.
TOLERANCE = 1e-4


class Logits(torch.nn.Module):  # type: ignore[misc]
    """torch-mlir exports functions from tensors to tensors."""

    def __init__(self, name: str) -> None:
        super().__init__()
        self.model = AutoModelForCausalLM.from_pretrained(name)

    def forward(self, tokens: torch.Tensor) -> torch.Tensor:
        return self.model(input_ids=tokens, use_cache=False).logits


def race(*calls: Callable[[], object]) -> list[float]:
    """The median time of each call, in ms. They take turns."""
    times: list[list[float]] = [[] for _ in calls]
    for _ in range(3):
        for call, own in zip(calls, times, strict=True):
            call()  # Meanwhile, the other library's threads stop spinning.
            for _ in range(3):
                start = time.perf_counter()
                call()
                own.append((time.perf_counter() - start) * 1e3)
    return [statistics.median(own) for own in times]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", nargs="?", default="distilbert/distilgpt2")
    parser.add_argument("--tokens", type=int, default=128, help="the prompt's length")
    options = parser.parse_args()
    if not 1 <= options.tokens <= 1024:
        parser.error("--tokens must be from 1 to 1024")

    torch.set_grad_enabled(False)
    model = Logits(options.model).eval()
    tokenizer = AutoTokenizer.from_pretrained(options.model)
    prompt = np.resize(tokenizer.encode(PROMPT), (1, options.tokens))
    tokens = torch.from_numpy(prompt)

    text = str(fx.export_and_import(model, tokens, output_type="linalg-on-tensors"))
    start = time.perf_counter()
    compiled = tk_mlir.compile(text).main
    print(
        f"Compiled {len(text) >> 20} MiB of MLIR in {time.perf_counter() - start:.0f} s"
    )

    logits, expected = compiled(prompt), model(tokens).numpy()
    error = np.abs(logits - expected).max() / np.abs(expected).max()
    print(f"The next token is {tokenizer.decode(logits[0, -1].argmax())!r}")
    print(f"The logits differ from PyTorch's by {error:.1e} of the largest")
    if not error <= TOLERANCE:
        sys.exit(f"error: that is more than {TOLERANCE}")

    theirs, ours = race(lambda: model(tokens), lambda: compiled(prompt))
    print(f"PyTorch {theirs:.0f} ms, tk {ours:.0f} ms: {theirs / ours:.2f}x")


if __name__ == "__main__":
    main()
