import pytest

from benchmarks.diffusion import PRIORS, describe, measure
from mind2matter.settings import Settings
from mind2matter_splatter.priors.weights import Placement
from tests.splatter.priors.jobs import assert_builds

pytestmark = pytest.mark.gpu


@pytest.mark.parametrize("prior", ["mvdream", "stable-diffusion"])
def test_a_job_runs_on_small_networks_in_half_precision(settings, tmp_path, prior):
    settings.device, settings.object_prior = "cuda", prior
    assert_builds(settings, tmp_path / "scene")


@pytest.mark.parametrize("name", PRIORS)
def test_a_full_size_step_fits_beside_the_language_model(name, capsys):
    placement = Placement.of(Settings(device="cuda"))
    prior = PRIORS[name](placement)
    cost = measure(prior, placement.device, steps=20)
    with capsys.disabled():
        print(f"\n{describe(prior, cost)}")
    assert cost.gigabytes < 8  # what Mistral leaves of a 24 GB card
