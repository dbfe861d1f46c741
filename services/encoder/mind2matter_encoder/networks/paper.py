"""The EEG encoder of the Mind2Matter paper (figure 3), for any montage, rate and window."""

from torch import Tensor, nn

from mind2matter_encoder.networks.bottleneck import Bottleneck
from mind2matter_encoder.networks.graph_attention import HEAD_WIDTH, HEADS, GraphAttention
from mind2matter_encoder.networks.spatial_convolution import SpatialConvolution
from mind2matter_encoder.networks.temporal_convolution import TemporalConvolution
from mind2matter_encoder.networks.transformer import Transformer

NODE_WIDTH = 64
WIDTH = 128
DROPOUT = 0.25


def paper_network(neighbours: Tensor, embedding_size: int, graph_attention: bool) -> nn.Module:
    """[batch, electrodes, samples] to [batch, embedding_size]."""
    features = HEADS * HEAD_WIDTH
    spatial = SpatialConvolution(len(neighbours), features, WIDTH)
    return nn.Sequential(
        TemporalConvolution(NODE_WIDTH),
        GraphAttention(NODE_WIDTH, neighbours)
        if graph_attention
        else nn.Linear(NODE_WIDTH, features),
        spatial,
        Transformer(spatial.tokens, WIDTH, DROPOUT),
        Bottleneck(WIDTH),
        Bottleneck(WIDTH),
        nn.Dropout(DROPOUT),
        nn.Conv1d(WIDTH, embedding_size, spatial.tokens),
        nn.Flatten(),
    )
