"""The view route's encoder, which turns epochs into codes for a diffusion model."""
