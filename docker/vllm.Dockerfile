# The official image runs as root. Ours shares its user, and so the weights, with the services.
FROM vllm/vllm-openai:v0.32.0

RUN useradd --uid 10001 --create-home mind2matter && install -d -o mind2matter /weights

USER mind2matter
ENV HOME=/home/mind2matter
WORKDIR /home/mind2matter
