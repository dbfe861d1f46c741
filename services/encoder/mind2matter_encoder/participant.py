"""A served model: from viewings of one thing to the encoder's reply."""

from collections.abc import Mapping
from pathlib import Path

import numpy as np

from mind2matter.eeg.channels import listed
from mind2matter.eeg.epochs import Epochs
from mind2matter.eeg.preprocess import preprocess_kept
from mind2matter.errors import InputError
from mind2matter.model_folder import ModelCard, model_name
from mind2matter.schemas.decoding import Decoding, EncoderReply, Evoked, LabelProbability, ModelInfo
from mind2matter.schemas.view import Route
from mind2matter.view_folder import no_view_route, routes
from mind2matter_encoder.model import Model


class Participant:
    def __init__(self, folder: Path, card: ModelCard) -> None:
        self.name, self.model, self.routes = model_name(folder), Model.load(folder), routes(folder)
        if "view" in self.routes:
            from mind2matter_encoder.view.coder import Coder  # loads torch

            self.coder = Coder.load(folder, card)

    def describe(self) -> ModelInfo:
        shared = ModelInfo.model_fields.keys() & ModelCard.model_fields.keys()
        fields = {field: getattr(self.model.card, field) for field in shared}
        return ModelInfo(name=self.name, routes=self.routes, **fields)

    def encode(
        self, epochs: Epochs, route: Route = "caption", evoked: bool = False
    ) -> EncoderReply:
        if route not in self.routes:
            raise no_view_route(self.name)
        card = self.model.card
        usable, kept = preprocess_kept(epochs, card.input)
        # An epoch that is sent twice is still one viewing. Filtering may round the two apart.
        hashes = [hash(epochs.data[row].tobytes()) for row in np.flatnonzero(kept)]
        windows = usable[np.sort(np.unique(hashes, return_index=True)[1])]
        pooled = self.model.decode(windows)
        decoding = Decoding(
            labels=[
                LabelProbability(label=card.labels[i], probability=pooled.probabilities[i])
                for i in np.argsort(-pooled.probabilities, kind="stable")
            ],
            verdict=pooled.verdict,
            epochs_used=len(usable),
            epochs_dropped=len(epochs) - len(usable),
            response_probability=pooled.response_probability,
            simulated=card.simulated,
            confounded=card.confounded,
        )
        return EncoderReply(
            model=self.name,
            encoder=card.encoder,
            decoding=decoding,
            embedding=pooled.embedding.tolist(),
            view=self.coder.encode(windows) if route == "view" else None,
            evoked=self._evoked(windows) if evoked else None,
        )

    def _evoked(self, windows: np.ndarray) -> Evoked:
        spec = self.model.card.input
        return Evoked(
            times=spec.times.round(5).tolist(),
            channels=list(spec.channels),
            unit=spec.unit,
            values=windows.mean(0, dtype=float).round(4).tolist(),
        )


def choose(served: Mapping[str, Participant], name: str | None) -> Participant:
    """The one that a request means."""
    if name is None and len(served) == 1:
        [name] = served
    if name is None or name not in served:
        fault = "is required" if name is None else f"{name[:60]!r} is not on this server"
        raise InputError("unknown_model", f"model {fault}; it holds {listed(served) or 'none'}.")
    return served[name]
