import shutil

import pytest

from mind2matter.settings import Settings
from mind2matter_splatter.priors.recipes import OBJECT_STEPS, SCENE_STEPS
from tests.splatter.priors import small_models


@pytest.fixture(scope="session")
def published(tmp_path_factory):
    """Untrained small models, each in a folder named after its setting."""
    folder = tmp_path_factory.mktemp("published")
    small_models.publish_mvdream(small_models.multiview_unet(), folder / "mvdream")
    small_models.publish_controlled(*small_models.controlled_unet(), folder)
    return folder


@pytest.fixture
def models(published, tmp_path):
    """A copy of them that a test may damage."""
    return shutil.copytree(published, tmp_path / "models")


@pytest.fixture
def settings(models, tmp_path):
    return Settings(
        object_prior="mvdream",
        scene_prior="controlnet",
        library_dir=tmp_path / "library",
        **{folder.name: str(folder) for folder in models.iterdir()},
    )


@pytest.fixture
def brief(monkeypatch):
    monkeypatch.setitem(OBJECT_STEPS, "draft", 12)
    monkeypatch.setitem(SCENE_STEPS, "draft", 2)
