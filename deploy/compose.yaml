# The gate on PostgreSQL. Put your APIs and routes into dudufu.toml beside this file, then:
#   POSTGRES_PASSWORD=… docker compose --file deploy/compose.yaml up --build
services:
  dudufu:
    build:
      context: ..
      dockerfile: deploy/Containerfile
    command: [serve, --config, /etc/dudufu/dudufu.toml, --listen, "0.0.0.0:7700"]
    environment:
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    ports: ["127.0.0.1:7700:7700"]
    volumes: [".:/etc/dudufu:ro", "workspace:/workspace"]
    depends_on:
      postgres:
        condition: service_healthy
    restart: unless-stopped

  postgres:
    image: postgres:17
    environment:
      POSTGRES_USER: dudufu
      POSTGRES_PASSWORD: ${POSTGRES_PASSWORD:?choose a password}
    volumes: ["postgres:/var/lib/postgresql/data"]
    healthcheck:
      test: [CMD, pg_isready, --username, dudufu, --host, 127.0.0.1]
      interval: 2s
      retries: 30
    restart: unless-stopped

volumes:
  postgres:
  workspace:
