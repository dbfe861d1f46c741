"""A coloured triangle surface: what the library holds and the exemplar prior renders."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import torch

from mind2matter.errors import InputError
from mind2matter_splatter.cameras import Cameras, framing_distance, orbit
from mind2matter_splatter.library import sampling, triangles

SURVEY_SIZE = 192  # pixels across the views that tell outside from inside
SURVEY_VIEWS = 24


@dataclass(frozen=True, eq=False)
class Solid:
    """Y is up and the front is +Z. Colours are sRGB, and the same from every direction."""

    vertices: np.ndarray  # [V, 3] float32
    faces: np.ndarray  # [F, 3] int32
    colors: np.ndarray  # [F, 3 corners, 3] in 0..1, multiplied with the texture
    light: np.ndarray  # [F, 3 corners]: baked shading, apart so that recolouring keeps it
    uvs: np.ndarray  # [F, 3 corners, 2]; v runs down the image, and both repeat
    texture_ids: np.ndarray  # [F], -1 for none
    textures: tuple[np.ndarray, ...]  # each [H, W, 4] uint8

    @staticmethod
    def painted(
        vertices: np.ndarray,
        faces: np.ndarray,
        colors: np.ndarray | Sequence[float] = (1.0, 1.0, 1.0),  # broadcasts to [F, 3, 3]
        texture: np.ndarray | None = None,
        uvs: np.ndarray | None = None,  # [V, 2]
    ) -> "Solid":
        """An unlit surface with at most one texture."""
        count = len(faces)
        return Solid(
            np.ascontiguousarray(vertices, np.float32),
            np.ascontiguousarray(faces, np.int32),
            np.broadcast_to(np.asarray(colors, np.float32), (count, 3, 3)),
            np.ones((count, 3), np.float32),
            np.zeros((count, 3, 2), np.float32) if uvs is None else uvs[faces].astype(np.float32),
            np.full(count, -1 if texture is None else 0, np.int32),
            () if texture is None else (texture,),
        )

    @staticmethod
    def join(solids: Sequence["Solid"]) -> "Solid":
        textures = {id(texture): texture for solid in solids for texture in solid.textures}
        slots = {key: slot for slot, key in enumerate(textures)}
        faces, texture_ids, start = [], [], 0
        for solid in solids:
            renumbered = np.array([*(slots[id(each)] for each in solid.textures), -1], np.int32)
            texture_ids.append(renumbered[solid.texture_ids])
            faces.append(solid.faces + start)
            start += len(solid.vertices)
        return Solid(
            np.concatenate([solid.vertices for solid in solids]),
            np.concatenate(faces),
            np.concatenate([solid.colors for solid in solids]),
            np.concatenate([solid.light for solid in solids]),
            np.concatenate([solid.uvs for solid in solids]),
            np.concatenate(texture_ids),
            tuple(textures.values()),
        )

    @cached_property
    def bounds(self) -> np.ndarray:
        """The lowest and highest corner of its box, [2, 3]."""
        return np.stack([self.vertices.min(0), self.vertices.max(0)])

    @property
    def extent(self) -> np.ndarray:
        return self.bounds[1] - self.bounds[0]

    @cached_property
    def area_vectors(self) -> np.ndarray:
        """Each face's normal by its winding, with its area as length, [F, 3]."""
        a, b, c = (self.vertices[corner] for corner in self.faces.T)
        return np.cross(b - a, c - a) / 2

    def transformed(self, matrix: np.ndarray) -> "Solid":
        """Moved by an affine `matrix` [4, 4]. Its baked light moves with it."""
        matrix = np.asarray(matrix, np.float32)
        return replace(self, vertices=self.vertices @ matrix[:3, :3].T + matrix[:3, 3])

    def normalised(self) -> "Solid":
        """With its box centred on the origin, and a longest side of 1."""
        return replace(self, vertices=(self.vertices - self.bounds.mean(0)) / self.extent.max())

    def render(self, cameras: Cameras, supersample: int = 2) -> tuple[np.ndarray, np.ndarray]:
        """Premultiplied colour [C, H, W, 3] and coverage [C, H, W], in float32."""
        alpha = np.zeros((len(cameras), cameras.height, cameras.width), np.float32)
        rgb = np.zeros((*alpha.shape, 3), np.float32)
        seen = np.empty((cameras.height * supersample, cameras.width * supersample), np.int32)
        nearness = np.empty(seen.shape, np.float32)
        for view, projection in enumerate(_projections(cameras, supersample)):
            edges = triangles.find_nearest(
                self.vertices, self.faces, self._paint, projection, nearness, seen
            )
            triangles.shade(seen, edges, self._paint, rgb[view], alpha[view])
        return rgb, alpha

    def sample(
        self, count: int, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """Points, outward normals and colours [count, 3], evenly spread over the surface that
        can be seen from outside, and the area of that surface."""
        areas = np.linalg.norm(self.area_vectors, axis=1).astype(np.float64)
        _, _, _, share = self._scatter(4096, areas, rng)
        if share == 0:
            raise InputError("empty_solid", "The object has no surface that can be seen.")
        throws = int((sampling.THROWS * count + 256) / max(share, 0.02))
        points, normals, colors, share = self._scatter(throws, areas, rng)
        area = share * float(areas.sum())
        rows = np.resize(sampling.thin(points, normals, area, count), count)
        return points[rows], normals[rows], colors[rows], area

    def exposed_side(self, points: np.ndarray, normals: np.ndarray) -> np.ndarray:
        """1 where surface points are seen from their normals' side, -1 behind, 0 if hidden."""
        return sampling.exposed_side(points, normals, *self._survey)

    def _scatter(
        self, throws: int, areas: np.ndarray, rng: np.random.Generator
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray, float]:
        """The visible among random points, their normals and colours, and their share."""
        faces = np.repeat(np.arange(len(areas)), rng.multinomial(throws, areas / areas.sum()))
        points, weights = sampling.scatter(
            self.vertices, self.faces, faces, rng.random((throws, 2), np.float32)
        )
        normals = (self.area_vectors / np.maximum(areas, 1e-30)[:, None]).astype(np.float32)
        normals = normals.take(faces, 0)
        sides = self.exposed_side(points, normals)
        normals *= sides[:, None]
        rgba = triangles.colors_at(self._paint, faces, weights)
        rows = rng.permutation(np.flatnonzero((sides != 0) & (rgba[:, 3] >= triangles.CUTOUT)))
        colors = rgba.take(rows, 0)[:, :3]
        return points.take(rows, 0), normals.take(rows, 0), colors, len(rows) / throws

    @cached_property
    def _paint(self) -> triangles.Paint:
        sheets, start = [], 0
        for texture in self.textures:
            height, width = texture.shape[:2]
            sheets.append((start, width, height, texture[..., 3].min() < 255 * triangles.CUTOUT))
            start += width * height
        rows = [texture.reshape(-1, 4) for texture in self.textures]
        return triangles.Paint(
            np.ascontiguousarray(self.colors * self.light[..., None], np.float32),
            np.ascontiguousarray(self.uvs, np.float32),
            self.texture_ids,
            np.concatenate([*rows, np.zeros((1, 4), np.uint8)]),
            np.array(sheets, np.int64).reshape(-1, 4),
        )

    @cached_property
    def _survey(self) -> tuple[np.ndarray, np.ndarray]:
        """Projections from all round the solid, and how deep each of their pixels sees."""
        centre = self.bounds.mean(0)
        radius = 1.02 * float(np.linalg.norm(self.vertices - centre, axis=1).max())
        turn = torch.arange(SURVEY_VIEWS)  # a Fibonacci lattice on the sphere
        cameras = orbit(
            137.508 * turn,
            (1 - (2 * turn + 1) / SURVEY_VIEWS).asin().rad2deg(),
            framing_distance(radius, fov=10),
            SURVEY_SIZE,
            fov=10,
            target=torch.from_numpy(centre),
        )
        projections = _projections(cameras, 1)
        nearness = np.empty((SURVEY_VIEWS, SURVEY_SIZE, SURVEY_SIZE), np.float32)
        seen = np.empty(nearness.shape[1:], np.int32)
        for projection, view in zip(projections, nearness, strict=True):
            triangles.find_nearest(self.vertices, self.faces, self._paint, projection, view, seen)
        pixel = 2 * radius / SURVEY_SIZE  # a tilted face recedes this much within one pixel
        return projections, 1 / np.maximum(nearness, 1e-12) + np.float32(pixel)


def _projections(cameras: Cameras, supersample: int) -> np.ndarray:
    """World points to homogeneous sample coordinates, [C, 3, 4]."""
    matrices = (cameras.Ks.double() @ cameras.viewmats.double()[:, :3]).detach().cpu().numpy()
    return matrices * np.array([[supersample], [supersample], [1.0]])
