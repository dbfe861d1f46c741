# The gateway, encoder, captioner and layout services, and the splatter of the cpu profile.
FROM python:3.11-slim-bookworm

RUN useradd --uid 10001 --create-home mind2matter \
    && install -d -o mind2matter /data /library /models /weights

WORKDIR /source
COPY . .

# npm fetches the web page's scripts. The packs fill the library volume when it is first made.
RUN apt-get update \
    && apt-get install --yes --no-install-recommends npm \
    && pip install --no-cache-dir --constraint constraints.txt '.[s3]' \
    && MIND2MATTER_LIBRARY_DIR=/library mind2matter library add all \
    && chown -R mind2matter /library \
    && apt-get purge --yes --auto-remove npm \
    && rm -rf /var/lib/apt/lists/* /root/.npm

USER mind2matter
WORKDIR /home/mind2matter
