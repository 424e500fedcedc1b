# docs/operator/deploying.md says what to put in .env.
name: refstudy

x-refstudy: &refstudy
  build:
    context: .
    args:
      EXTRAS: ${EXTRAS:-postgres,s3,models}
      TORCH_INDEX: ${TORCH_INDEX:-}
  env_file: .env
  environment:
    DATABASE_URL: postgres://refstudy:${POSTGRES_PASSWORD:?put it in .env}@postgres/refstudy
    REDIS_URL: redis://redis:6379/0
    # Only Caddy publishes a port, and it replaces what a visitor claims.
    REFSTUDY_PROXIES: 10.0.0.0/8,172.16.0.0/12,192.168.0.0/16
  volumes:
    - data:/data
  depends_on:
    postgres: {condition: service_healthy}
    redis: {condition: service_healthy}
  init: true
  restart: unless-stopped
  stop_grace_period: 20s

services:
  web:
    <<: *refstudy
    command: serve --host 0.0.0.0 --processes ${PROCESSES:-2}
    healthcheck:
      test: [CMD, python, -c, "import urllib.request as r; r.urlopen('http://127.0.0.1:8000/health')"]
      timeout: 5s
      start_period: 60s

  schedule:
    <<: *refstudy
    command: recruit schedule

  worker:
    <<: *refstudy
    command: worker
    shm_size: 1gb

  gpu-worker:
    <<: *refstudy
    command: worker
    shm_size: 4gb
    profiles: [gpu]
    deploy:
      resources:
        reservations:
          devices:
            - {driver: nvidia, count: 1, capabilities: [gpu]}

  postgres:
    image: postgres:17
    # By default its log quotes failed statements and rows, which can hold workers' ids.
    command: postgres -c log_error_verbosity=terse -c log_min_error_statement=panic
    environment:
      POSTGRES_USER: refstudy
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD}
    volumes:
      - postgres:/var/lib/postgresql/data
    shm_size: 256mb
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, refstudy]
      interval: 5s
      start_period: 30s
    restart: unless-stopped

  redis:
    image: redis:7.2
    # It holds nothing that is not made up for after a restart.
    command: [redis-server, --save, ""]
    healthcheck:
      test: [CMD, redis-cli, ping]
      interval: 5s
    restart: unless-stopped

  caddy:
    image: caddy:2
    environment:
      REFSTUDY_URL: ${REFSTUDY_URL:?put it in .env}
    ports: ["80:80", "443:443"]
    volumes:
      - ./deploy/Caddyfile:/etc/caddy/Caddyfile:ro
      - certificates:/data
    restart: unless-stopped

volumes:
  data:
  postgres:
  certificates:
