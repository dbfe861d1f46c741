"""Settings, read from `MIND2MATTER_*` variables. A profile is only a set of defaults."""

from pathlib import Path
from typing import Any, Literal

import platformdirs
from pydantic import Field, model_validator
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
    "object_prior": "mvdream",
    "scene_prior": "controlnet",
}


class Settings(BaseSettings):
    """What every service and command reads. A model is a hub id or a folder."""

    model_config = SettingsConfigDict(env_prefix="MIND2MATTER_", protected_namespaces=())

    profile: Profile = "cpu"
    device: str = "cpu"

    models: list[Path] = [DEMO_MODEL]
    text_target: str = "sentence-transformers/all-MiniLM-L6-v2"
    image_target: str = "facebook/dinov2-small"
    language_model: str = "HuggingFaceTB/SmolLM2-135M-Instruct"
    vllm_url: str = ""  # empty: the language model runs in process

    object_prior: Literal["exemplar", "mvdream", "stable-diffusion"] = "exemplar"
    scene_prior: Literal["exemplar", "controlnet"] = "exemplar"
    mvdream: str = "ashawkey/mvdream-sd2.1-diffusers"
    stable_diffusion: str = "stable-diffusion-v1-5/stable-diffusion-v1-5"
    controlnet: str = "lllyasviel/control_v11f1p_sd15_depth"
    half_precision: bool = True  # of the diffusion priors on CUDA

    # The names by which the gateway may be reached, which stops DNS rebinding.
    allowed_hosts: list[str] = ["127.0.0.1", "localhost", "::1"]
    redis_url: str = ""  # empty: `serve` starts a server of its own
    encoder_url: str = "http://127.0.0.1:8001"
    captioner_url: str = "http://127.0.0.1:8002"
    layout_url: str = "http://127.0.0.1:8003"

    data_dir: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("mind2matter") / "jobs"
    )
    library_dir: Path = Field(
        default_factory=lambda: platformdirs.user_data_path("mind2matter") / "library"
    )
    cache_dir: Path = Field(default_factory=lambda: platformdirs.user_cache_path("mind2matter"))

    @model_validator(mode="before")
    @classmethod
    def _fill_from_profile(cls, given: dict[str, Any]) -> dict[str, Any]:
        return GPU_PROFILE | given if given.get("profile") == "gpu" else given
