"""What a relation means for two boxes, written apart from the solver."""

from itertools import combinations

import numpy as np

CLOSE = 1e-4  # metres


def corners(box):
    cos, sin = abs(np.cos(np.radians(box.yaw))), abs(np.sin(np.radians(box.yaw)))
    x, y, z = box.size
    half = np.array([cos * x + sin * z, y, sin * x + cos * z]) / 2
    return box.center - half, box.center + half


def holds(figure, relation, landmark):
    (low, high), (other_low, other_high) = corners(figure), corners(landmark)
    centre = np.array(figure.center)
    over = ((other_low - CLOSE <= centre) & (centre <= other_high + CLOSE))[::2].all()
    gap = np.maximum(low - other_high, other_low - high)[::2].max()
    return {
        "on": over and abs(low[1] - other_high[1]) < CLOSE,
        "inside": over and other_low[1] < low[1] < other_high[1],
        "above": over and low[1] > other_high[1] - CLOSE,
        "under": over and low[1] < other_low[1] + CLOSE and high[1] < other_high[1],
        "left": high[0] < other_low[0] + CLOSE,
        "right": low[0] > other_high[0] - CLOSE,
        "behind": high[2] < other_low[2] + CLOSE,
        "front": low[2] > other_high[2] - CLOSE,
        "beside": -CLOSE < gap < max(*figure.size, *landmark.size),
    }[relation]


def overlaps(one, other):
    (low, high), (other_low, other_high) = corners(one), corners(other)
    return (np.minimum(high, other_high) - np.maximum(low, other_low) > CLOSE).all()


def assert_sound(layout, may_float=(), may_enclose=()):
    """Nothing sinks, and only the indices given are in the air, or have others in their box."""
    boxes = layout.objects
    for index, box in enumerate(boxes):
        bottom = corners(box)[0][1]
        assert bottom > -CLOSE
        if box.on is not None:
            assert holds(box, "on", boxes[box.on])
        elif box.inside is not None:
            assert holds(box, "inside", boxes[box.inside])
        else:
            assert bottom < CLOSE or index in may_float
    for one, other in combinations(range(len(boxes)), 2):
        if overlaps(boxes[one], boxes[other]):
            assert one in may_enclose or other in may_enclose
