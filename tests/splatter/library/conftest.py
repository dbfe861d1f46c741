import numpy as np
import pytest
import torch
import trimesh

from mind2matter.errors import UnavailableError
from mind2matter.settings import Settings
from mind2matter_splatter.cameras import orbit
from mind2matter_splatter.library import Library
from mind2matter_splatter.library.packs import install_pack


@pytest.fixture(scope="session")
def pip_alone(tmp_path_factory):
    return Library(Settings(library_dir=tmp_path_factory.mktemp("empty")))


@pytest.fixture(scope="session")
def fetch_pack():
    """Install a pack with its real package manager, or skip where that cannot be done."""

    def fetch(folder, name):
        try:
            install_pack(folder, name)
        except UnavailableError as error:
            pytest.skip(str(error))

    return fetch


@pytest.fixture(scope="session")
def wordnet_settings(tmp_path_factory, fetch_pack):
    settings = Settings(library_dir=tmp_path_factory.mktemp("words"))
    fetch_pack(settings.library_dir, "wordnet")
    return settings


@pytest.fixture(scope="session")
def seen_from():
    """The colours of the pixels that a solid covers, from one direction."""

    def seen(solid, azimuth, elevation=0.0):
        rgb, alpha = solid.render(orbit(torch.tensor([azimuth]), elevation, 3.0, 96))
        return rgb[alpha == 1]

    return seen


@pytest.fixture
def save_box(tmp_path):
    """Write a box of 1 × 2 × 4 with a colour at each vertex."""

    def save(name):
        box = trimesh.creation.box((1, 2, 4))
        box.visual.vertex_colors = np.where(box.vertices > 0, 200, 40).astype(np.uint8)
        path = tmp_path / "in" / name
        path.parent.mkdir(parents=True, exist_ok=True)
        box.export(path)
        return path

    return save
