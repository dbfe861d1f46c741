"""The paper's objective: equations 3 to 7."""

from torch import Tensor
from torch.nn import functional

from mind2matter.model_folder import Recipe

TEMPERATURE = 0.07
MARGIN_SCALE = 0.5  # alpha of equation 5


def info_nce(similarities: Tensor, own: Tensor) -> Tensor:
    """Equation 4, from cosines [batch, stimuli] and the column of each row's own stimulus."""
    return functional.cross_entropy(similarities / TEMPERATURE, own)


def adaptive_margin(similarities: Tensor, own: Tensor) -> Tensor:
    """Equations 5 and 6: the further from its target, the wider the lead a trial must win."""
    positive = similarities.gather(1, own[:, None])
    margin = MARGIN_SCALE * (1 - positive.detach())
    shortfalls = (margin - (positive - similarities)).relu().scatter(1, own[:, None], 0.0)
    return shortfalls.sum(1).mean() / max(similarities.shape[1] - 1, 1)


def alignment_loss(embeddings: Tensor, stimuli: Tensor, targets: Tensor, recipe: Recipe) -> Tensor:
    """The last two terms of equation 7.

    Each stimulus of the batch is one column: a second viewing of it is no negative example.
    """
    shown, own = stimuli.unique(return_inverse=True)
    similarities = embeddings @ targets[shown].T
    contrast, margin = info_nce(similarities, own), adaptive_margin(similarities, own)
    return recipe.contrastive_weight * contrast + recipe.margin_weight * margin
