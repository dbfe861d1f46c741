"""The pretrained judges that only `evaluate` uses."""

from pydantic_settings import BaseSettings, SettingsConfigDict


class Judges(BaseSettings):
    """Each is a hub id or a folder."""

    model_config = SettingsConfigDict(env_prefix="MIND2MATTER_")

    bertscore_model: str = "distilbert/distilbert-base-uncased"
    dino_model: str = "facebook/dinov2-small"
    clip_model: str = "openai/clip-vit-base-patch32"
