"""Read a mesh file as a solid."""

import logging
import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import trimesh
from PIL import Image
from trimesh.visual.color import linear_to_srgb, to_float
from trimesh.visual.material import PBRMaterial

from mind2matter.errors import InputError
from mind2matter_splatter.library.lighting import lit
from mind2matter_splatter.library.solid import Solid

log = logging.getLogger(__name__)

MESH_SUFFIXES = (".glb", ".gltf", ".obj", ".ply", ".stl", ".off")
TEXTURE_SIZE = 1024  # finer than any render of a whole object
MAX_FACES = 2_000_000
CLAY = (0.8, 0.78, 0.75)  # for a mesh that has no colour
# glTF's material and vertex colours are linear, but these writers store sRGB as they were given it.
WRITES_SRGB = re.compile(rb'"generator"\s*:\s*"[^"]*(UniGLTF-1\.|trimesh)')
Z_TO_Y = np.array([[1, 0, 0, 0], [0, 0, 1, 0], [0, -1, 0, 0], [0, 0, 0, 1]])


class _FilesBeside(trimesh.resolvers.FilePathResolver):
    """Notes the materials and textures that are missing, which trimesh passes over in silence."""

    def __init__(self, path: Path) -> None:
        super().__init__(str(path))
        self.missing: set[str] = set()

    def get(self, name: str) -> bytes:
        try:
            return super().get(name.replace("\\", "/"))  # files made on Windows name folders so
        except (OSError, ValueError):
            self.missing.add(name)
            raise


def load_mesh(path: Path, z_up: bool = False) -> Solid:
    """A textured or vertex-coloured mesh keeps its colours; one in flat colours is lit."""
    beside = _FilesBeside(path)
    try:
        solid = from_scene(trimesh.load_scene(path, resolver=beside, process=False))
    except Exception as error:  # trimesh's parsers raise whatever a damaged file leads them to
        raise InputError("broken_asset", f"{path} is not a readable mesh: {error}") from error
    if path.suffix.lower() in (".glb", ".gltf") and not WRITES_SRGB.search(path.read_bytes()):
        solid = replace(solid, colors=linear_to_srgb(solid.colors).astype(np.float32))
    for name in sorted(beside.missing):
        log.warning("%s lacks the colours in %s, which is not beside it.", path, name)
    solid = solid.transformed(Z_TO_Y if z_up else np.eye(4)).normalised()
    painted = solid.textures or np.ptp(solid.colors, axis=1).any()
    return solid if painted else lit(solid)


def from_scene(scene: trimesh.Scene) -> Solid:
    """Every triangle of a scene, unlit and in the file's own units."""
    textures: dict[int, np.ndarray] = {}
    parts = []
    for node in scene.graph.nodes_geometry:
        matrix, name = scene.graph[node]
        mesh = scene.geometry[name]
        if isinstance(mesh, trimesh.Trimesh) and len(mesh.faces):
            parts.append(_part(mesh, matrix, textures))
    if not parts:
        raise ValueError("it has no triangles")
    solid = Solid.join(parts)
    if len(solid.faces) > MAX_FACES:
        raise ValueError(f"it has {len(solid.faces):,} triangles; reduce it to {MAX_FACES:,}")
    if not np.isfinite(solid.vertices).all():
        raise ValueError("some of its vertices are not finite")
    if not solid.area_vectors.any():
        raise ValueError("its triangles have no area")
    return solid


def _part(mesh: trimesh.Trimesh, matrix: np.ndarray, textures: dict[int, np.ndarray]) -> Solid:
    used, faces = np.unique(mesh.faces, return_inverse=True)  # a stray vertex would widen the box
    vertices = trimesh.transform_points(mesh.vertices[used], matrix)
    visual = mesh.visual
    if visual.kind == "vertex":
        return Solid.painted(vertices, faces, visual.vertex_colors[mesh.faces, :3] / 255)
    if visual.kind == "face":
        return Solid.painted(vertices, faces, visual.face_colors[:, None, :3] / 255)
    if visual.kind is None:
        return Solid.painted(vertices, faces, CLAY)

    material = visual.material
    if isinstance(material, PBRMaterial):
        image, holes = material.baseColorTexture, material.alphaMode in ("MASK", "BLEND")
        factor = material.baseColorFactor
        colors = np.ones(3) if factor is None else factor[:3] / 255
    else:
        image, holes = material.image, True
        colors = material.diffuse[:3] / 255 if image is None else np.ones(3)
    if "color" in visual.vertex_attributes:
        tint = to_float(visual.vertex_attributes["color"])
        colors = colors * tint[mesh.faces, :3]
    if image is None:
        return Solid.painted(vertices, faces, colors)
    if visual.uv is None:
        return Solid.painted(vertices, faces, colors * np.mean(image.convert("RGB"), (0, 1)) / 255)
    if id(image) not in textures:
        textures[id(image)] = _texture(image, holes)
    uvs = np.nan_to_num(visual.uv[used, :2], posinf=0, neginf=0) * [1, -1] + [0, 1]
    return Solid.painted(vertices, faces, colors, textures[id(image)], uvs)


def _texture(image: Image.Image, holes: bool) -> np.ndarray:
    image = image.convert("RGBA" if holes else "RGB")
    image.thumbnail((TEXTURE_SIZE, TEXTURE_SIZE))
    return np.asarray(image.convert("RGBA"))
