import pytest
import torch

from mind2matter.settings import Settings
from mind2matter_cli.view.paper_metrics import PaperMetrics
from mind2matter_splatter.view.features import load_feature_network
from tests.splatter.view.drawings import BLUE, ellipse


@pytest.mark.eval_extra
def test_pictures_are_nearest_to_themselves(monkeypatch):
    import torchvision
    from torch_fidelity import feature_extractor_inceptionv3 as inception

    # Inception and AlexNet with random weights: this tests the wiring only.
    def randomise(network, weights):
        for layer in network.modules():
            if isinstance(layer, torch.nn.Conv2d):
                torch.nn.init.kaiming_normal_(layer.weight)

    alexnet = torchvision.models.alexnet()
    monkeypatch.setattr(torchvision.models, "alexnet", lambda **_: alexnet)
    monkeypatch.setattr(inception, "load_state_dict_from_url", lambda *_, **__: None)
    monkeypatch.setattr(inception.FeatureExtractorInceptionV3, "load_state_dict", randomise)
    metrics = PaperMetrics(load_feature_network(Settings()), "cpu")

    red, blue = ([ellipse(), ellipse(radii=(0.1, 0.4))], [ellipse(BLUE)] * 2)
    same, other = metrics.of_pair(red[0], red[0]), metrics.of_pair(red[1], blue[0])
    assert all(same[name] < other[name] for name in ("LPIPS", "Contextual distance"))
    same, other = metrics.of_set(red, red), metrics.of_set(blue, red)
    assert same["FID"] < other["FID"] / 10
    assert other["Inception Score"] == pytest.approx(1, abs=1e-3)
