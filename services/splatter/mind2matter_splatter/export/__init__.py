"""Splats as files: PLY, compressed PLY, and the turntable with its preview."""
