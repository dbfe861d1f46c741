"""From the encoder's reply to the captioner's request, for the gateway and the worker alike."""

from mind2matter.schemas.caption import CaptionRequest
from mind2matter.schemas.decoding import Encoding


def caption_request(encoding: Encoding) -> CaptionRequest:
    label = encoding.decoding.labels[0].label
    return CaptionRequest(model=encoding.model, embedding=encoding.embedding, label=label)
