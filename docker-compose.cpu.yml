# The cpu profile, with no GPU and no vLLM. It needs Compose 2.24 or later:
#   docker compose -f docker-compose.yml -f docker-compose.cpu.yml up
x-settings: &settings
  MIND2MATTER_PROFILE: cpu
  MIND2MATTER_DEVICE: cpu
  MIND2MATTER_MODELS: # the demo model, unless one of these two is set outside
  MIND2MATTER_MODELS_DIR:
  MIND2MATTER_LANGUAGE_MODEL:
  MIND2MATTER_VLLM_URL: ""

services:
  gateway:
    environment: *settings
  encoder:
    environment: *settings
  captioner:
    environment: *settings
    depends_on: !reset {}
  layout:
    environment: *settings
    depends_on: !reset {}
  splatter:
    build: { dockerfile: docker/Dockerfile }
    environment: *settings
    deploy: !reset {}
  vllm: !reset null
  train:
    environment: *settings
    deploy: !reset {}
