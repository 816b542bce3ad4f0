FROM mambaorg/micromamba:2 AS micromamba

FROM golang:1.26-bookworm AS build
RUN apt-get update \
 && apt-get install -y --no-install-recommends libtesseract-dev libleptonica-dev
WORKDIR /src
COPY go.mod go.sum ./
RUN go mod download
COPY . .
ARG VERSION=dev
RUN CGO_ENABLED=1 go build -tags gosseract -trimpath -ldflags "-s -w -X main.release=$VERSION" -o /out/dsh-vision ./cmd/dsh-vision
COPY --from=micromamba /bin/micromamba /usr/local/bin/
RUN GOFLAGS=-tags=gosseract deploy/notices.sh /out/THIRD-PARTY-NOTICES.txt

FROM debian:bookworm-slim
RUN apt-get update \
 && apt-get install -y --no-install-recommends ca-certificates libtesseract5 tesseract-ocr-eng tesseract-ocr-chi-sim \
 && rm -rf /var/lib/apt/lists/* \
 && useradd --uid 10001 --user-group --no-create-home --home-dir /data --shell /usr/sbin/nologin dsh-vision \
 && install -d -o 10001 -g 10001 -m 0700 /data
COPY --from=build /out/dsh-vision /usr/local/bin/
COPY --from=build /src/LICENSE /out/THIRD-PARTY-NOTICES.txt /usr/share/doc/dsh-vision/
# These settings listen on every address, so the server needs TEAM_TOKEN to start.
COPY deploy/config/settings.yaml /etc/dsh-vision/
ENV DSH_HOME=/data DSH_VISION_CONFIG=/etc/dsh-vision/settings.yaml
USER 10001:10001
VOLUME /data
EXPOSE 3081
HEALTHCHECK --interval=15s --timeout=5s --start-period=10s CMD ["dsh-vision", "status"]
ENTRYPOINT ["dsh-vision"]
CMD ["serve"]
