"""The library as the prior sees it: a prompt in, exemplars out."""

from dataclasses import dataclass
from functools import lru_cache

from mind2matter.errors import InputError
from mind2matter.schemas.scene import Source
from mind2matter.settings import Settings
from mind2matter.words.colours import Colour, named_colour
from mind2matter.words.phrases import alternatives, noun_phrase
from mind2matter.words.wordnet import load_wordnet
from mind2matter_splatter.library.assets import Asset
from mind2matter_splatter.library.basics import basic_assets
from mind2matter_splatter.library.emoji_packs import IMAGE_PACKS, openmoji_assets
from mind2matter_splatter.library.ground import ground_patch
from mind2matter_splatter.library.own import own_assets, stored_files
from mind2matter_splatter.library.packs import PACKS, installed_packs, pack_folder
from mind2matter_splatter.library.recolouring import recoloured
from mind2matter_splatter.library.retrieval import Index
from mind2matter_splatter.library.solid import Solid

MAX_WORDS = 100


@dataclass(frozen=True)
class Exemplar:
    """An asset, in the colour that a prompt asked for."""

    asset: Asset
    colour: Colour | None = None

    @property
    def source(self) -> Source:
        return self.asset.source

    @property
    def size(self) -> tuple[float, float, float] | None:
        """Its real size in metres along x, y and z, where its pack says."""
        return self.asset.size

    def load(self) -> Solid:
        """Centred on the origin, with a longest side of 1."""
        return _load(self.asset, self.colour)


@lru_cache(maxsize=32)
def _load(asset: Asset, colour: Colour | None) -> Solid:
    return recoloured(_load(asset, None), colour) if colour else asset.load()


class Library:
    """The user's own objects, then meshes, then inflated emoji. It follows its folder."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._contents: object = None
        self._refresh()

    def assets(self) -> list[Asset]:
        """Everything, in order of preference."""
        self._refresh()
        return self._assets

    def find(self, prompt: str, count: int = 3) -> list[Exemplar]:
        """Up to `count` exemplars of the right kind of object, the best first."""
        self._refresh()
        for phrase in map(noun_phrase, alternatives(prompt)):
            if len(phrase.words) <= MAX_WORDS and (names := self._index.find(phrase)):
                return [
                    Exemplar(name.asset, _unless_named(phrase.colour, name.words))
                    for name in names[:count]
                ]
        raise InputError("no_exemplar", self._how_to_add(prompt))

    def ground(self, name: str, size: tuple[float, float]) -> Solid:
        """A patch of grass, wooden floor and so on: `size` metres, centred, its top at y = 0."""
        return ground_patch(name, size)

    def _refresh(self) -> None:
        folder = self._settings.library_dir
        packs = installed_packs(folder)
        contents = packs, [(path, path.stat().st_mtime_ns) for path in stored_files(folder)]
        if contents != self._contents:
            packed = [
                each for name in packs for each in PACKS[name].assets(pack_folder(folder, name))
            ]
            self._assets = [*own_assets(folder), *packed, *basic_assets(), *openmoji_assets()]
            self._assets.sort(key=lambda asset: asset.source.pack in IMAGE_PACKS)  # meshes first
            self._index = Index(self._assets, load_wordnet(self._settings))
            self._contents = contents

    def _how_to_add(self, prompt: str) -> str:
        name = "_".join(noun_phrase(prompt).words[-3:]) or "object"
        message = (
            f"The library has no exemplar of {prompt[:200]!r}. To add one, put a mesh ({name}.glb) "
            f"or a cut-out image ({name}.png) in a folder and run `mind2matter library add FOLDER`."
        )
        if len(installed_packs(self._settings.library_dir)) < len(PACKS):
            message += " `mind2matter library add all` fetches packs of more objects and words."
        return message


def _unless_named(colour: Colour | None, name: tuple[str, ...]) -> Colour | None:
    """An asset called "green apple" or "red chair" has its colour already."""
    return None if colour == named_colour(" ".join(name)) else colour
