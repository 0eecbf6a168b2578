FROM python:3.11-slim

ENV PYTHONUNBUFFERED=1 PIP_NO_CACHE_DIR=1 STEPWELL_DATA=/data
WORKDIR /source

COPY requirements.txt .
RUN pip install -r requirements.txt
COPY . .
RUN pip install --no-deps . \
    && useradd --uid 10001 stepwell \
    && install -d -o stepwell -m 700 /data

USER stepwell
WORKDIR /data
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=10s --start-period=30s \
    CMD ["python", "-c", "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz', timeout=5)"]
CMD ["stepwell", "serve", "--host", "0.0.0.0"]
