"""Mind2Matter: from EEG to a caption, a layout and a 3D Gaussian-splat scene."""
