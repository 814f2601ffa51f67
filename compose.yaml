# Counterfoil on PostgreSQL, Redis and Celery. Put POSTGRES_PASSWORD and any other settings in .env.
x-logging: &logging
  driver: json-file
  options: {max-size: 20m, max-file: "5"}

x-counterfoil: &counterfoil
  image: counterfoil:local # built once, by `migrate`
  pull_policy: never
  logging: *logging
  extra_hosts:
    - host.docker.internal:host-gateway # for a model server on this machine
  env_file: .env
  environment:
    DATABASE_URL: postgres://counterfoil@postgres/counterfoil
    PGPASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    CELERY_BROKER_URL: redis://redis:6379/0
  volumes:
    # It holds credential_key, without which credentials and erased pages' hashes cannot be read, so back it up.
    # Containers that do not share it need one COUNTERFOIL_CREDENTIAL_KEY in .env.
    - data:/data
  restart: unless-stopped
  depends_on:
    migrate: {condition: service_completed_successfully}
    redis: {condition: service_started}

x-worker: &worker
  <<: *counterfoil
  stop_grace_period: 3m # longer than COUNTERFOIL_LEASE, so a draft or a post in progress finishes
  healthcheck:
    test: [CMD-SHELL, "celery -A config inspect ping --timeout 10 --destination celery@$$(hostname)"]
    interval: 2m
    timeout: 1m

services:
  migrate:
    <<: *counterfoil
    build: .
    command: counterfoil migrate
    restart: "no"
    depends_on:
      postgres: {condition: service_healthy}
  web:
    <<: *counterfoil
    command: gunicorn config.wsgi --bind 0.0.0.0:8000 --workers 2 --threads 4 --keep-alive 75
    ports:
      - 127.0.0.1:8000:8000
    healthcheck:
      test: [CMD, python, -c, "import urllib.request; urllib.request.urlopen('http://127.0.0.1:8000/healthz')"]
  fetch:
    <<: *worker
    command: celery -A config worker --queues fetch --concurrency 4
  draft:
    <<: *worker
    command: celery -A config worker --queues draft --concurrency 8
  check:
    <<: *worker
    command: celery -A config worker --queues check --concurrency 2
  send:
    <<: *worker
    command: celery -A config worker --queues send --concurrency 4
  beat:
    <<: *counterfoil
    command: celery -A config beat

  postgres:
    image: pgvector/pgvector:pg15
    logging: *logging
    environment:
      POSTGRES_USER: counterfoil
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?Set POSTGRES_PASSWORD in .env}
    volumes:
      - postgres:/var/lib/postgresql/data
    healthcheck:
      test: [CMD, pg_isready, --host, 127.0.0.1, --username, counterfoil]
      interval: 2s
      retries: 30
    restart: unless-stopped
  redis:
    image: redis:7.2 # the last series under the BSD licence
    logging: *logging
    # Rows are the queue, so Redis keeps nothing worth saving.
    command: [redis-server, --save, "", --maxmemory-policy, noeviction]
    restart: unless-stopped

volumes:
  data:
  postgres:
