export PATH := $(CURDIR)/.tools/bin:$(CURDIR)/.tools/node/bin:$(CURDIR)/.tools/goreleaser/bin:$(PATH)
# Through env, even macOS's old make finds commands on the PATH above.
SHELL := /usr/bin/env bash

.PHONY: build run test test-gosseract e2e live packages lint fuzz bench

## build: the binary, as bin/dsh-vision
build:
	CGO_ENABLED=0 go build -trimpath -o bin/dsh-vision ./cmd/dsh-vision

## run: the proxy, with any flags in ARGS
run: build
	@scripts/need tesseract || echo "Going on without OCR." >&2
	bin/dsh-vision serve $(ARGS)

## test: everything that needs no npm package, with any flags in TESTFLAGS
test:
	@scripts/need tesseract tesseract-russian rapidocr redis curl ps
	go test $(TESTFLAGS) ./...

## test-gosseract: OCR with Tesseract linked in
test-gosseract:
	@scripts/need tesseract tesseract-russian rapidocr tesseract-headers
	go build -tags gosseract -o /dev/null ./cmd/dsh-vision
	go test $(TESTFLAGS) -tags gosseract ./ocr/...

## e2e: real DSH, Claude Code, Codex, OpenCode, SDKs and Chromium against the binary
e2e:
	@scripts/need tesseract chromium node pnpm
	for clients in e2e/clients/*/; do pnpm --dir $$clients install --frozen-lockfile --reporter=append-only >/dev/null || exit; done
	go test $(TESTFLAGS) -count=1 -timeout 30m -tags e2e ./e2e

## live: real DSH and the binary with a real vision model, under llama.cpp and Ollama
live:
	@scripts/need curl node pnpm llama.cpp ollama smolvlm
	pnpm --dir e2e/clients/dsh install --frozen-lockfile --reporter=append-only >/dev/null
	go test $(TESTFLAGS) -count=1 -timeout 30m -parallel 1 -tags e2e,live -run '^TestLive' ./e2e

## packages: the archive, the .deb, the npm packages and go install of the last commit, each outside the checkout
packages:
	@scripts/need goreleaser node
	go test $(TESTFLAGS) -count=1 -timeout 30m -tags e2e,packages -run '^TestPackages$$' ./e2e

## lint: golangci-lint, and go vet for every system
lint:
	@scripts/need tesseract-headers golangci-lint
	golangci-lint run --build-tags e2e,live,packages,bench,gosseract
	golangci-lint run
	for system in linux darwin windows; do GOOS=$$system go vet ./... || exit; done

## fuzz: each fuzz target for FUZZTIME
FUZZTIME ?= 30s
fuzz:
	grep -rHo --include='*_test.go' '^func Fuzz[A-Za-z]*' --exclude-dir=node_modules --exclude-dir=.tools . | while IFS=: read -r file target; do \
		go test $$(dirname $$file) -run '^$$' -fuzz "^$${target#func }$$" -fuzztime $(FUZZTIME) -fuzzminimizetime 100x || exit; done

## bench: every interface beside nginx and a direct request; see docs/performance.md
bench: build
	@scripts/need tesseract nginx chromium
	cd bench/proxy && go test $(TESTFLAGS) -tags bench -count=1 -timeout 30m
