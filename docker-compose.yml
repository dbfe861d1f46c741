# The gpu profile. docs/deployment.md has the first start, the memory plan and the cpu variant.
name: mind2matter

x-language-model: &language-model ${MIND2MATTER_LANGUAGE_MODEL:-mistralai/Mistral-7B-Instruct-v0.3}

# A service refuses to start without it, and Redis then refuses other hosts.
x-secret: &secret ${MIND2MATTER_SECRET:-}

x-settings: &settings
  MIND2MATTER_PROFILE: gpu
  MIND2MATTER_DEVICE: cpu # only vLLM, the splatter and training take GPU memory
  MIND2MATTER_MODELS_DIR: /models
  MIND2MATTER_LANGUAGE_MODEL: *language-model
  MIND2MATTER_VLLM_URL: http://vllm:8100
  MIND2MATTER_SECRET: *secret
  MIND2MATTER_ENCODER_URL: http://encoder:8001
  MIND2MATTER_CAPTIONER_URL: http://captioner:8002
  MIND2MATTER_LAYOUT_URL: http://layout:8003
  MIND2MATTER_LIBRARY_DIR: /library
  MIND2MATTER_CACHE_DIR: /weights/mind2matter
  HF_HOME: /weights
  HF_TOKEN: ${HF_TOKEN:-}

# For the two services that handle jobs. A name without a value is passed on if it is set outside.
x-job-settings: &job-settings
  MIND2MATTER_REDIS_URL: redis://:${MIND2MATTER_SECRET:-}@redis:6379
  MIND2MATTER_DATA_DIR: /data
  MIND2MATTER_RETENTION_DAYS:
  MIND2MATTER_STORE_URL:
  AWS_ENDPOINT_URL:
  AWS_DEFAULT_REGION:
  AWS_ACCESS_KEY_ID:
  AWS_SECRET_ACCESS_KEY:

x-service: &service
  build: { context: ., dockerfile: docker/Dockerfile }
  init: true
  restart: unless-stopped
  environment: *settings
  volumes: [weights:/weights, library:/library:ro, models:/models:ro]

x-health: &health
  interval: 10s
  timeout: 5s
  start_period: 60m # the first start downloads the weights

x-probe: &probe import sys, urllib.request; urllib.request.urlopen(sys.argv[1])

services:
  gateway:
    <<: *service
    command: mind2matter service gateway --host 0.0.0.0 --port 8000
    ports: ["127.0.0.1:${PORT:-8000}:8000"]
    environment:
      <<: [*settings, *job-settings]
      MIND2MATTER_API_KEYS:
      MIND2MATTER_CORS_ORIGINS:
      MIND2MATTER_REQUESTS_PER_MINUTE:
      MIND2MATTER_MAX_QUEUE:
    volumes: [results:/data]
    depends_on:
      redis: { condition: service_healthy }
      encoder: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, python3, -c, *probe, "http://127.0.0.1:8000/readyz"]

  encoder:
    <<: *service
    command: mind2matter service encoder --host 0.0.0.0 --port 8001
    shm_size: 2gb # uploads are read from /dev/shm, so that they never reach a disk
    healthcheck:
      <<: *health
      test: [CMD, python3, -c, *probe, "http://127.0.0.1:8001/healthz"]

  captioner:
    <<: *service
    command: mind2matter service captioner --host 0.0.0.0 --port 8002
    depends_on:
      vllm: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, python3, -c, *probe, "http://127.0.0.1:8002/healthz"]

  layout:
    <<: *service
    command: mind2matter service layout --host 0.0.0.0 --port 8003
    depends_on:
      vllm: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, python3, -c, *probe, "http://127.0.0.1:8003/healthz"]

  # It has no port and no name of its own, so `--scale splatter=N` works. It starts after vLLM,
  # which measures the free GPU memory as it starts.
  splatter:
    <<: *service
    build: { context: ., dockerfile: docker/splatter.Dockerfile }
    command: mind2matter worker
    environment:
      <<: [*settings, *job-settings]
      MIND2MATTER_DEVICE: cuda
      MIND2MATTER_DRAIN_SECONDS: "60"
    volumes: [weights:/weights, library:/library, models:/models:ro, results:/data]
    stop_grace_period: 90s # the job in hand finishes, or is requeued after the drain
    depends_on:
      redis: { condition: service_healthy }
      captioner: { condition: service_healthy }
      layout: { condition: service_healthy }
    healthcheck:
      <<: *health
      test: [CMD, python3, -m, mind2matter.jobs.pulse]
    deploy: &splatter-gpu
      resources:
        reservations:
          devices: [{ driver: nvidia, device_ids: ["${SPLATTER_GPU:-0}"], capabilities: [gpu] }]

  redis:
    image: redis:8-alpine
    user: redis
    restart: unless-stopped
    command: >-
      redis-server --bind 0.0.0.0 --port 6379 --dir /data
      --appendonly yes --appendfsync always --save ""
      --protected-mode yes --requirepass "${MIND2MATTER_SECRET:-}"
    environment:
      REDISCLI_AUTH: *secret
    volumes: [redis:/data]
    healthcheck:
      <<: *health
      test: [CMD, redis-cli, -e, -p, "6379", ping]

  # Prompt embeddings are deserialised tensors, so this port must never be published.
  vllm:
    build: { context: ., dockerfile: docker/vllm.Dockerfile }
    init: true
    restart: unless-stopped
    entrypoint: [vllm, serve, *language-model]
    command: >-
      --host 0.0.0.0 --port 8100 --enable-prompt-embeds
      --tokenizer-mode hf --config-format hf --load-format hf
      --max-model-len 4096 --max-num-seqs 4
      ${VLLM_MEMORY:---quantization fp8 --gpu-memory-utilization 0.45}
    environment:
      HF_HOME: /weights
      HF_TOKEN: ${HF_TOKEN:-}
      VLLM_API_KEY: *secret
      VLLM_HOST_IP: 127.0.0.1 # or it probes a public address to learn its own
      VLLM_NO_USAGE_STATS: "1"
      DO_NOT_TRACK: "1"
    shm_size: 2gb
    volumes: [weights:/weights]
    healthcheck:
      <<: *health
      test: [CMD, python3, -c, *probe, "http://127.0.0.1:8100/health"]
    deploy:
      resources:
        reservations:
          devices: [{ driver: nvidia, device_ids: ["${VLLM_GPU:-0}"], capabilities: [gpu] }]

  # `docker compose run --rm train`, while the others are down: it loads the language model itself.
  train:
    profiles: [tools]
    build: { context: ., dockerfile: docker/Dockerfile }
    command: mind2matter train --simulate --out /models/demo
    environment:
      <<: *settings
      MIND2MATTER_DEVICE: cuda
    volumes: [weights:/weights, library:/library, models:/models]
    deploy: *splatter-gpu

volumes:
  weights:
  models:
  library:
  redis:
  results:
