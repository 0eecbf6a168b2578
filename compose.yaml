# A cluster on one machine. Settings come from .env: see docs/deployment.md.
name: stepwell

x-stepwell: &stepwell
  build: .
  restart: unless-stopped
  env_file:
    - path: .env
      required: false
  environment:
    DATABASE_URL: postgres://stepwell:${POSTGRES_PASSWORD:?set it in .env}@postgres/stepwell
    REDIS_URL: redis://redis:6379/0
    STEPWELL_SECRET_KEY: ${STEPWELL_SECRET_KEY:?set it in .env}
    STEPWELL_ENCRYPTION_KEYS: ${STEPWELL_ENCRYPTION_KEYS:?set it in .env}
    STEPWELL_PUBLIC_URL: ${STEPWELL_PUBLIC_URL:-http://localhost:8000}
    STEPWELL_LOG_FORMAT: ${STEPWELL_LOG_FORMAT:-json}
  depends_on:
    migrate:
      condition: service_completed_successfully
    redis:
      condition: service_started

services:
  migrate:
    <<: *stepwell
    command: [stepwell, migrate, --no-input]
    restart: "no"
    depends_on:
      postgres:
        condition: service_healthy

  web:
    <<: *stepwell
    command: [daphne, -v, "0", --websocket_timeout, "-1", -b, 0.0.0.0, -p, "8000", "designer.asgi:application"]
    ports: ["127.0.0.1:8000:8000"] # for a TLS proxy on this machine

  worker:
    <<: *stepwell
    command: [celery, -A, designer, --quiet, worker, --without-mingle, --without-gossip]
    deploy:
      replicas: 2
    healthcheck:
      disable: true

  postgres:
    image: postgres:17
    restart: unless-stopped
    environment:
      POSTGRES_USER: stepwell
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?set it in .env}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, -h, 127.0.0.1, -U, stepwell]
      interval: 2s
      retries: 30

  redis:
    image: redis:7
    restart: unless-stopped
    command: [redis-server, --save, ""] # it holds only hints

volumes:
  postgres:
