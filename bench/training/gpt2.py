"""GPT-2 of distilgpt2's size, with random weights. Little of its work is tk's."""

from typing import Any

import torch
from transformers import GPT2Config, GPT2LMHeadModel

from ..cpu.cases import scale
from .cases import Data, Step
from .pytorch import compile_for


def make(name: str, contestant: str, data: Data) -> Step:
    def run() -> Any:
        with torch.no_grad():
            return model(input_ids=tokens, use_cache=False).logits

    torch.manual_seed(0)
    config = GPT2Config(n_layer=scale(6, data.scale))
    tokens = torch.randint(config.vocab_size, (1, scale(128, data.scale)))
    model = compile_for(contestant, GPT2LMHeadModel(config).eval())
    return Step(run)
