"""Layout-constrained optimisation of Gaussians: each object alone, then the whole scene."""
