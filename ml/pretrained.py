"""Pretrained transformers: loading them, and what fine-tuning any of them needs."""

from collections.abc import Mapping
from contextlib import AbstractContextManager
from functools import cache
from typing import Any

import torch
from torch import nn

from legaldb.values import InputError


@cache
def device() -> torch.device:
    return torch.device("cuda" if torch.cuda.is_available() else "cpu")


def mixed_precision() -> AbstractContextManager[Any]:
    """bfloat16 where the hardware has it; emulated, it is far slower than float32."""
    native = torch.cuda.is_bf16_supported() if device().type == "cuda" else torch.cpu._is_avx512_bf16_supported()
    return torch.autocast(device().type, torch.bfloat16, enabled=native)


def load_pretrained(source: str, markers: Mapping[str, str] | None = None) -> tuple[Any, Any]:
    """A tokenizer and model from a hub name or a folder. Each new marker token starts as a copy of some like character.

    Only safetensors weights are read, so nothing is unpickled.
    """
    from transformers import AutoModel, AutoTokenizer, logging

    logging.set_verbosity_error()  # type: ignore[no-untyped-call]
    logging.disable_progress_bar()  # type: ignore[no-untyped-call]
    try:
        tokenizer = AutoTokenizer.from_pretrained(source)
        model = AutoModel.from_pretrained(source, use_safetensors=True)
    except (OSError, ValueError) as error:
        raise InputError("The model %(source)s cannot be loaded: %(error)s", source=source, error=error) from error
    if new := [marker for marker in markers or () if marker not in tokenizer.get_vocab()]:
        tokenizer.add_tokens(new, special_tokens=True)
        model.resize_token_embeddings(max(len(tokenizer), model.config.vocab_size), mean_resizing=False)
        vectors = model.get_input_embeddings().weight.data
        for marker in new:
            like = tokenizer((markers or {})[marker], add_special_tokens=False)["input_ids"][-1]
            vectors[tokenizer.convert_tokens_to_ids(marker)] = vectors[like]
    # A multilingual vocabulary is most of a model's weights; updating it would take most of each step on a CPU.
    model.get_input_embeddings().requires_grad_(device().type == "cuda")
    return tokenizer, model.to(device())


def adamw(model: nn.Module, rate: float) -> torch.optim.Optimizer:
    trained = [parameter for parameter in model.parameters() if parameter.requires_grad]
    return torch.optim.AdamW(trained, rate, betas=(0.9, 0.98), eps=1e-6, weight_decay=0.01, fused=True)


def warm_up_then_decay(optimiser: torch.optim.Optimizer, steps: int) -> torch.optim.lr_scheduler.LRScheduler:
    warm_up = max(1, round(0.06 * steps))
    return torch.optim.lr_scheduler.LambdaLR(
        optimiser, lambda step: min((step + 1) / warm_up, (steps - step) / max(1, steps - warm_up))
    )
