"""What `evaluate` finds: the content of report.json."""

from pydantic import Field

from mind2matter.schemas.base import Message

MODEL = "model"
SHUFFLED = "shuffled trials"
NOISE = "noise input"
RANDOM_TIMES = "random times"
CONSTANT = "constant caption"
LABEL_ONLY = "label only"
TRUE_CAPTION = "true caption"


class Estimate(Message):
    """A score with its 95% interval. The interval is null where too few units stand behind it."""

    value: float
    low: float | None
    high: float | None
    count: int = Field(description="The trials, pools or scenes that were scored.")


Scores = dict[str, dict[str, Estimate]]  # by score, then by condition: the model or a control


class ReliabilityBin(Message):
    confidence: float
    accuracy: Estimate


class DecodingReport(Message):
    labels: list[str]
    chance: float
    single_trials: Scores
    by_run: Scores = Field(description="Accuracy, by the run's name.")
    pools: dict[int, Scores] = Field(description="By the number of trials pooled.")
    confusion: list[list[int]] = Field(description="Counts by shown label, then decoded label.")
    reliability: list[ReliabilityBin]


class RetrievalReport(Message):
    target: str
    candidates: int
    zero_shot: bool = Field(description="Whether most of their labels were absent from training.")
    averages: dict[int, Scores] = Field(description="By the number of trials averaged.")


class CaptionReport(Message):
    language_model: str
    bertscore: str = Field(description="The library's hash of its model and options.")
    bleu: str = Field(description="The library's version and options.")
    pool: int
    scores: Scores
    references: list[str]
    captions: dict[str, list[str]] = Field(description="By condition, in the references' order.")


class SceneReport(Message):
    prior: str
    scores: Scores
    failures: dict[str, int] = Field(description="By condition: captions that gave no scene.")


class Report(Message):
    """A part is null where it could not be scored, and `notes` says why."""

    model: str
    encoder: str
    simulated: bool
    confounded: bool
    runs: list[str]
    trials: int
    seed: int
    notes: list[str]
    decoding: DecodingReport | None
    retrieval: RetrievalReport | None
    captions: CaptionReport | None
    scenes: SceneReport | None
