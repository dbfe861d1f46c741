import pytest

from tests.shared.language_model.tiny_models import save_mistral


@pytest.fixture(scope="package")
def mistral(tmp_path_factory):
    return save_mistral(tmp_path_factory.mktemp("mistral"))
