import numpy as np
import torch
from torch.nn.functional import leaky_relu

from mind2matter_encoder.networks.electrode_graph import electrode_graph
from mind2matter_encoder.networks.graph_attention import GraphAttention
from mind2matter_encoder.networks.paper import paper_network

RING = (torch.arange(5)[:, None] + torch.tensor([0, 1, -1])) % 5


def test_it_is_equation_13_with_four_heads_of_128():
    torch.manual_seed(0)
    module, nodes = GraphAttention(64, RING), torch.randn(2, 5, 64)
    expected = torch.empty(2, 5, 4, 128)
    for epoch, i, h in np.ndindex(2, 5, 4):
        head = module.heads[h]
        own, others = head.target(nodes[epoch, i]), head.source(nodes[epoch, RING[i]])
        expected[epoch, i, h] = (leaky_relu(own + others, 0.2) @ head.attention).softmax(0) @ others
    torch.testing.assert_close(module(nodes), expected.flatten(2))


def test_the_ablation_removes_it_from_the_papers_network():
    for wanted in (True, False):
        network = paper_network(RING, 8, graph_attention=wanted)
        assert any(isinstance(part, GraphAttention) for part in network) == wanted


def test_neighbours_are_near_on_the_scalp():
    names = ["O1", "fp1", "EEG Oz-REF", "Fpz", "Cz"]
    graph = electrode_graph(names, np.empty(0))
    assert graph[:, 0].tolist() == [0, 1, 2, 3, 4]
    assert graph[:4, 1].tolist() == [2, 3, 0, 1]


def test_electrodes_of_unknown_place_neighbour_those_that_they_resemble():
    rng = np.random.default_rng(0)
    windows = rng.normal(size=(9, 2, 50))[:, [0, 1, 0, 1]] + rng.normal(size=(9, 4, 50))
    assert electrode_graph("ABCD", windows)[:, 1].tolist() == [2, 3, 0, 1]
