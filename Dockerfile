FROM python:3.11-slim-bookworm AS wheel
COPY . /source
RUN pip wheel --no-cache-dir --no-deps --wheel-dir /wheel /source

FROM python:3.11-slim-bookworm
# Add `models` to train and generate, `transformers` for models from Hugging Face, and `meteor` for that score.
ARG EXTRAS=postgres,s3
# PyTorch's usual build runs on NVIDIA GPUs too. This names an index of other builds, such as the CPU's.
ARG TORCH_INDEX=
# Figures of examples need these fonts for Chinese, Thai, Indic and other scripts, and METEOR needs Java.
RUN case "$EXTRAS" in *meteor*) java=default-jre-headless ;; *) java= ;; esac \
    && apt-get update && apt-get install -y --no-install-recommends fonts-noto-core fonts-noto-cjk $java \
    && rm -rf /var/lib/apt/lists/*
RUN --mount=from=wheel,source=/wheel,target=/wheel --mount=source=requirements.txt,target=/requirements.txt \
    pip install --no-cache-dir --constraint /requirements.txt ${TORCH_INDEX:+--extra-index-url "$TORCH_INDEX"} \
        "$(echo /wheel/*.whl)[$EXTRAS]"
RUN useradd --uid 1000 --home-dir /data --create-home refstudy

USER refstudy
WORKDIR /data
ENV REFSTUDY_HOME=/data/refstudy PYTHONUNBUFFERED=1
VOLUME /data
EXPOSE 8000
ENTRYPOINT ["refstudy"]
CMD ["serve", "--host", "0.0.0.0"]
