"""Caption to layout: parse, let a capable language model propose boxes, and solve."""

from typing import Any, Literal

from pydantic import model_validator

from mind2matter.schemas.layout import Layout
from mind2matter.settings import Settings
from mind2matter.words.wordnet import load_wordnet
from mind2matter_layout.grammar.parser import parse_caption
from mind2matter_layout.proposal import propose_boxes
from mind2matter_layout.solver import solve


class LayoutSettings(Settings):
    """Adds `MIND2MATTER_BOXES_FROM`. A small model's boxes are nonsense, so `cpu` doesn't ask."""

    boxes_from: Literal["grammar", "language-model"] = "grammar"

    @model_validator(mode="before")
    @classmethod
    def _ask_a_large_model(cls, given: dict[str, Any]) -> dict[str, Any]:
        return {"boxes_from": "language-model"} | given if given.get("profile") == "gpu" else given


class Planner:
    """Makes layouts, with the language model loaded beforehand if it is to be asked."""

    def __init__(self, settings: Settings) -> None:
        self.settings = LayoutSettings(**settings.model_dump())
        self.language_model = None
        parse_caption("A cat naps.")  # the first one reads the dictionary
        if self.settings.boxes_from == "language-model":
            from mind2matter.language_model import load_language_model

            self.language_model = load_language_model(settings)

    def plan(self, caption: str) -> Layout:
        description = parse_caption(caption, load_wordnet(self.settings))
        if self.language_model:
            description = propose_boxes(caption, description, self.language_model)
        return solve(description)
