"""From a caption to boxes in space."""
