import pytest

from mind2matter.settings import Settings
from mind2matter.words.wordnet import load_wordnet
from mind2matter_layout.planner import Planner


@pytest.fixture(scope="package", params=["pip alone", "with WordNet"])
def planner(request, tmp_path_factory):
    if request.param == "pip alone":
        return Planner(Settings(library_dir=tmp_path_factory.mktemp("library")))
    if not load_wordnet(Settings()):
        pytest.skip("the wordnet pack is not installed")
    return Planner(Settings())
