import io

from trimesh.exchange.ply import load_ply


def splat_count(content):
    """By a reader that is not ours, and that refuses a truncated file."""
    return len(load_ply(io.BytesIO(content))["vertices"])
