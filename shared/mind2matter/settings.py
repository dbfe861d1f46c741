"""Settings, read from `MIND2MATTER_*` variables. A profile is only a set of defaults."""

from pathlib import Path
from typing import Annotated, Any, Literal

import platformdirs
from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    NonNegativeFloat,
    field_validator,
    model_validator,
)
from pydantic_settings import BaseSettings, SettingsConfigDict

Profile = Literal["cpu", "gpu"]

DEMO_MODEL = Path(__file__).parent / "demo"

# The `cpu` profile is the fields' own defaults.
GPU_PROFILE = {
    "device": "cuda",
    "text_target": "openai/clip-vit-base-patch32",
    "image_target": "openai/clip-vit-base-patch32",
    "language_model": "mistralai/Mistral-7B-Instruct-v0.3",
    "vllm_url": "http://127.0.0.1:8100",
    "boxes_from": "language-model",
    "object_prior": "mvdream",
    "scene_prior": "controlnet",
    "view_diffusion": "stable-diffusion-v1-5/stable-diffusion-v1-5",
    "segmenter": "facebook/sam-vit-base",
    "feature_network": "timm/vgg19.tv_in1k",
}


class ApiKey(BaseModel):
    """What lets one caller in. A plain string is a key for every model."""

    model_config = ConfigDict(extra="forbid")

    key: str = Field(min_length=16, pattern=r"^[!-~]+$", repr=False)
    models: list[str] | None = None

    @model_validator(mode="before")
    @classmethod
    def _from_string(cls, given: Any) -> Any:
        return {"key": given} if isinstance(given, str) else given


class Settings(BaseSettings):
    """What every service and command reads. A model is a hub id or a folder."""

    model_config = SettingsConfigDict(env_prefix="MIND2MATTER_", protected_namespaces=())

    profile: Profile = "cpu"
    device: str = "cpu"

    models: list[Path] = [DEMO_MODEL]
    models_dir: Path | None = None  # each model folder in it is served, as soon as it appears
    text_target: str = "sentence-transformers/all-MiniLM-L6-v2"
    image_target: str = "facebook/dinov2-small"
    language_model: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    vllm_url: str = ""  # empty: the language model runs in process
    boxes_from: Literal["grammar", "language-model"] = "grammar"  # a small model's are nonsense

    object_prior: Literal["exemplar", "mvdream", "stable-diffusion"] = "exemplar"
    scene_prior: Literal["exemplar", "controlnet"] = "exemplar"
    mvdream: str = "ashawkey/mvdream-sd2.1-diffusers"
    stable_diffusion: str = "stable-diffusion-v1-5/stable-diffusion-v1-5"
    controlnet: str = "lllyasviel/control_v11f1p_sd15_depth"
    half_precision: bool = True  # of the diffusion priors on CUDA

    view_diffusion: str = ""  # of the view route; empty: a small model, trained from scratch
    segmenter: str = ""  # empty: regions come from the features
    feature_network: str = "facebook/dinov2-small"

    api_keys: dict[Annotated[str, Field(pattern=r"^[\w.@-]{1,64}$")], ApiKey] = {}  # by name
    secret: str = Field("", pattern=r"^([!-~]{16,})?$", repr=False)  # of the inner services
    # The names by which a gateway without keys may be reached, which stops DNS rebinding.
    allowed_hosts: list[str] = ["127.0.0.1", "localhost", "::1"]
    cors_origins: list[Annotated[str, Field(pattern=r"^https?://[^/*]+$")]] = []
    link_seconds: int = Field(3600, gt=0)  # a signed URL lasts between once and twice this
    requests_per_minute: int = Field(6000, gt=0)  # for each key, at each gateway
    max_queue: int = Field(1000, gt=0)

    retention_days: float = Field(30, gt=0)  # from a job's end
    lease_seconds: float = Field(10, gt=0)  # a worker that is silent for this long loses its job
    retry_seconds: list[NonNegativeFloat] = [1, 3, 10, 20, 30, 30, 30, 30]  # after passing faults
    drain_seconds: NonNegativeFloat = 5  # after SIGTERM, before the job in hand is requeued
    checkpoint_seconds: float = Field(30, gt=0)
    log_level: Literal["debug", "info", "warning", "error"] = "info"

    redis_url: str = Field("", repr=False)  # empty: `serve` starts a server of its own
    store_url: str = Field("", pattern=r"^(s3://[^/]+.*)?$")  # empty: results lie in `data_dir`
    encoder_url: str = "http://127.0.0.1:8001"
    captioner_url: str = "http://127.0.0.1:8002"
    layout_url: str = "http://127.0.0.1:8003"

    data_dir: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("mind2matter") / "jobs"
    )
    library_dir: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("mind2matter") / "library"
    )
    upload_dir: Path = Path("/dev/shm")  # in memory: MNE reads uploads from paths
    cache_dir: Path = Field(default_factory=lambda: platformdirs.user_cache_path("mind2matter"))

    @field_validator("api_keys")
    @classmethod
    def _require_distinct_keys(cls, keys: dict[str, ApiKey]) -> dict[str, ApiKey]:
        if len({entry.key for entry in keys.values()}) < len(keys):
            raise ValueError("two names have the same key; give each its own")
        return keys

    @model_validator(mode="before")
    @classmethod
    def _fill_defaults(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("models_dir"):
            given = {"models": []} | given
        return GPU_PROFILE | given if given.get("profile") == "gpu" else given
