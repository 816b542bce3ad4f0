# Two replicas with one store, behind TLS. docs/deployment.md says how to start it.
name: dsh-vision

services:
  balancer:
    image: nginx:stable
    ports: ["443:443"]
    volumes:
      - ./nginx.conf:/etc/nginx/nginx.conf:ro
      - ./tls:/etc/nginx/tls:ro
    networks: [default]
    depends_on:
      vision: {condition: service_healthy}
    stop_grace_period: 10m30s
    restart: unless-stopped

  vision:
    build: ..
    deploy: {replicas: 2}
    env_file: .env # tokens, and the describers' keys
    environment:
      TEAM_TOKEN: ${TEAM_TOKEN:?set it in deploy/.env to the output of openssl rand -hex 24}
      DSH_VISION_STORE: redis://valkey:6379
      DSH_VISION_STORE_PASSWORD_ENV: STORE_PASSWORD
    volumes:
      - ./config:/etc/dsh-vision:ro # the folder, so that an edited file is seen
    networks: [default, store]
    depends_on:
      valkey: {condition: service_healthy}
    read_only: true
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]
    stop_grace_period: 10m30s # a stopping replica gives replies 10 minutes
    restart: unless-stopped

  valkey:
    image: valkey/valkey:9
    command: [valkey-server, /etc/valkey.conf]
    configs:
      - {source: valkey, target: /etc/valkey.conf}
    environment:
      REDISCLI_AUTH: ${STORE_PASSWORD:?set it in deploy/.env to the output of openssl rand -hex 24}
    volumes: ["store:/data"]
    networks: [store]
    healthcheck:
      test: [CMD-SHELL, valkey-cli ping | grep -q PONG]
      interval: 5s
      start_period: 2m # for loading a large store
    restart: unless-stopped

configs:
  # A description that is lost is written again in other words, and every
  # conversation that holds it misses the provider's prompt cache.
  valkey:
    content: |
      dir /data
      appendonly yes
      appendfsync always
      save ""
      maxmemory-policy noeviction
      requirepass "${STORE_PASSWORD}"

networks:
  store: {internal: true}

volumes:
  store:
