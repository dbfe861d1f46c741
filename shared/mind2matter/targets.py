"""The frozen encoders whose embeddings EEG is aligned with: CLIP, or a text or image model."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np
import torch
from PIL import Image
from transformers import AutoModel
from transformers.models.auto.image_processing_auto import AutoImageProcessor

from mind2matter.hub import load_cached, load_network, load_tokenizer
from mind2matter.pictures import on_white

TEXT_SETTING = "MIND2MATTER_TEXT_TARGET"
IMAGE_SETTING = "MIND2MATTER_IMAGE_TARGET"
BATCH = 32


@torch.no_grad()
def embed_texts(model_id: str, texts: Sequence[str]) -> np.ndarray:
    """Embeddings [texts, width] of unit length: CLIP's projection, or the mean over tokens."""
    network, tokenizer = _text_encoder(model_id)
    rows = []
    for start in range(0, len(texts), BATCH):
        tokens = tokenizer(
            list(texts[start : start + BATCH]), padding=True, truncation=True, return_tensors="pt"
        )
        if network.config.model_type == "clip":
            rows.append(network.get_text_features(**tokens).pooler_output)
        else:
            states = network(**tokens).last_hidden_state
            rows.append((states * tokens["attention_mask"][..., None]).sum(1))
    return _unit_rows(rows)


@torch.no_grad()
def embed_images(model_id: str, images: Sequence[Image.Image]) -> np.ndarray:
    """Embeddings [images, width] of unit length: CLIP's projection, or the class token."""
    network, processor = _image_encoder(model_id)
    rows = []
    for start in range(0, len(images), BATCH):
        batch = [on_white(image) for image in images[start : start + BATCH]]
        pixels = processor(images=batch, return_tensors="pt")
        if network.config.model_type == "clip":
            rows.append(network.get_image_features(**pixels).pooler_output)
        else:
            rows.append(network(**pixels).last_hidden_state[:, 0])
    return _unit_rows(rows)


@cache
def _text_encoder(model_id: str) -> tuple[Any, Any]:
    network = load_network(AutoModel, model_id, TEXT_SETTING, dtype=torch.float32)
    tokenizer = load_tokenizer(model_id, TEXT_SETTING)
    positions = network.config.get_text_config().max_position_embeddings
    tokenizer.model_max_length = min(tokenizer.model_max_length, positions)
    return network, tokenizer


@cache
def _image_encoder(model_id: str) -> tuple[Any, Any]:
    network = load_network(AutoModel, model_id, IMAGE_SETTING, dtype=torch.float32)
    # Pillow, because torchvision is no dependency of ours.
    processor = load_cached(
        AutoImageProcessor.from_pretrained, model_id, IMAGE_SETTING, backend="pil"
    )
    return network, processor


def _unit_rows(batches: list[torch.Tensor]) -> np.ndarray:
    return torch.nn.functional.normalize(torch.cat(batches), dim=1).numpy()
