"""Caption to layout: parse, let a capable language model propose boxes, and solve."""

from mind2matter.schemas.layout import Layout
from mind2matter.settings import Settings
from mind2matter.words.wordnet import load_wordnet
from mind2matter_layout.grammar.parser import parse_caption
from mind2matter_layout.proposal import propose_boxes
from mind2matter_layout.solver import solve


class Planner:
    """Makes layouts, with the language model loaded beforehand if it is to be asked."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        self.language_model = None
        if settings.boxes_from == "language-model":
            from mind2matter.language_model import load_language_model

            self.language_model = load_language_model(settings)
        parse_caption("A cat naps.")  # the first one reads the dictionary

    def plan(self, caption: str) -> Layout:
        description = parse_caption(caption, load_wordnet(self.settings))
        if self.language_model:
            description = propose_boxes(caption, description, self.language_model)
        return solve(description)
