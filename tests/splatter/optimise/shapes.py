"""Small solids of our own, built from blocks."""

import torch
import trimesh

from mind2matter_splatter.library import Solid
from mind2matter_splatter.optimise.part import Shape
from mind2matter_splatter.optimise.start import on_surface


def blocks(*bounds, color=(0.8, 0.3, 0.2)):
    meshes = [trimesh.creation.box(bounds=corners) for corners in bounds]
    mesh = trimesh.util.concatenate(meshes)
    return Solid.painted(mesh.vertices, mesh.faces, color).normalised()


def ball(color=(0.1, 0.3, 0.9)):
    mesh = trimesh.creation.icosphere(2)
    return Solid.painted(mesh.vertices, mesh.faces, color).normalised()


def cube(color=(0.1, 0.7, 0.2)):
    return blocks([(0, 0, 0), (1, 1, 1)], color=color)


def _legs(height, width, depth):
    return [[(x, 0, z), (x + 1, height, z + 1)] for x in (0, width - 1) for z in (0, depth - 1)]


def chair():
    """Its seat is at half its height."""
    return blocks(*_legs(9, 10, 10), [(0, 9, 0), (10, 10, 10)], [(0, 10, 0), (10, 20, 1)])


def table():
    """Its underside is at 0.9 of its height."""
    return blocks(*_legs(9, 20, 12), [(0, 9, 0), (20, 10, 12)], color=(0.5, 0.4, 0.1))


def crate():
    """Open at the top, with its floor at 0.1 of its height."""
    along = [[(0, 1, z), (10, 10, z + 1)] for z in (0, 9)]
    across = [[(x, 1, 1), (x + 1, 10, 9)] for x in (0, 9)]
    return blocks([(0, 0, 0), (10, 1, 10)], *along, *across)


def shape(solid, count=4000):
    return Shape(on_surface(solid, count, seed=0), torch.tensor(solid.extent), solid)
