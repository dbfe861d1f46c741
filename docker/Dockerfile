# The gateway, encoder, captioner and layout services, and the splatter of the cpu profile.
FROM python:3.11-slim-bookworm

RUN useradd --uid 10001 --create-home mind2matter \
    && install -d -o mind2matter /data /library /models /weights

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt .

# The packs fill the library volume when it is first made. Fetching them needs apt's lists.
RUN apt-get update \
    && MIND2MATTER_LIBRARY_DIR=/library mind2matter library add all \
    && chown -R mind2matter /library \
    && rm -rf /var/lib/apt/lists/*

USER mind2matter
WORKDIR /home/mind2matter
