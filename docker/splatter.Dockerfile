# The splatter of the gpu profile. The CUDA release must be the one that torch was built with.
FROM nvidia/cuda:13.0.1-devel-ubuntu24.04

RUN apt-get update \
    && apt-get install --yes --no-install-recommends python3-dev python3-venv \
    && rm -rf /var/lib/apt/lists/* \
    && python3 -m venv /opt/venv \
    && useradd --uid 10001 --create-home mind2matter \
    && install -d -o mind2matter /data /library /models /weights
ENV PATH=/opt/venv/bin:$PATH

WORKDIR /source
COPY . .
RUN pip install --no-cache-dir --constraint constraints.txt '.[gpu,s3]'

# The packs fill the library volume when it is first made. Fetching them needs apt's lists.
RUN apt-get update \
    && MIND2MATTER_LIBRARY_DIR=/library mind2matter library add all \
    && chown -R mind2matter /library \
    && rm -rf /var/lib/apt/lists/*

USER mind2matter
WORKDIR /home/mind2matter

# gsplat compiles on first import, which takes minutes. A build sees no GPU, so name the cards:
# A100, RTX 30 and A10, RTX 40 and L4, H100, RTX 50.
ARG TORCH_CUDA_ARCH_LIST="8.0;8.6;8.9;9.0;12.0"
ENV TORCH_CUDA_ARCH_LIST=$TORCH_CUDA_ARCH_LIST \
    TORCH_EXTENSIONS_DIR=/home/mind2matter/torch-extensions
RUN python -c "from gsplat.cuda._backend import _C; assert _C, 'gsplat did not compile'"
