"""From a layout to Gaussian splats, by score distillation."""
