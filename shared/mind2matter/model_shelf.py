"""The models that a service holds, kept in step with their folders while it runs."""

import logging
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Generic, TypeVar

from mind2matter.errors import Mind2MatterError
from mind2matter.model_folder import (
    CARD,
    ModelCard,
    check_parts,
    model_name,
    read_card,
    served_models,
)
from mind2matter.settings import Settings

Loaded = TypeVar("Loaded")
Version = tuple[Path, int]  # a folder, and when a file in it last changed

log = logging.getLogger(__name__)


class ModelShelf(Generic[Loaded]):
    """A model named in the settings must load at start. Any other failure costs only that model."""

    def __init__(self, settings: Settings, load: Callable[[Path, ModelCard], Loaded]) -> None:
        self._settings, self._load = settings, load
        self._lock = threading.Lock()
        named = served_models(settings)
        self._versions = {name: _version(folder) for name, (folder, _) in named.items()}
        self._models = {name: load(folder, card) for name, (folder, card) in named.items()}
        self.current()

    def current(self) -> dict[str, Loaded]:
        """By name, with the models that have been added, retrained or removed since last time."""
        with self._lock:
            versions = self._look()
            if versions != self._versions:
                same = {name for name, _ in versions.items() & self._versions.items()}
                models = {name: model for name, model in self._models.items() if name in same}
                for name in sorted(versions.keys() - same):
                    try:
                        models[name] = self._read(versions[name][0])
                        log.info("model %s loaded", name)
                    except Mind2MatterError as error:
                        log.error("model %s is not served: %s", name, error)
                self._versions, self._models = versions, models
            return self._models

    def _look(self) -> dict[str, Version]:
        # `train` fills a hidden folder, and writes the card of a retrained model last.
        found = self._settings.models_dir.glob("[!.]*") if self._settings.models_dir else []
        versions = {}
        for folder in *found, *self._settings.models:
            with suppress(OSError):
                versions[model_name(folder)] = _version(folder)
        return versions

    def _read(self, folder: Path) -> Loaded:
        card = read_card(folder)
        check_parts(folder, card, self._settings)
        return self._load(folder, card)


def _version(folder: Path) -> Version:
    """Every file counts, so that a folder caught halfway through a copy is tried again."""
    return folder, max(path.stat().st_ctime_ns for path in (folder / CARD, *folder.iterdir()))
