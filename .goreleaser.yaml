version: 2
project_name: dsh-vision

before:
  hooks:
    - go build -o bin/release/dsh-vision ./cmd/dsh-vision
    - mkdir -p bin/release/completions
    - sh -ec 'cd bin/release; for shell in bash zsh fish powershell; do ./dsh-vision completion $shell >completions/dsh-vision.$shell; done; mv completions/dsh-vision.powershell completions/dsh-vision.ps1'
    - deploy/notices.sh bin/release/THIRD-PARTY-NOTICES.txt

builds:
  - main: ./cmd/dsh-vision
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath]
    ldflags: ["-s -w -X main.release={{ .Version }}"]
    mod_timestamp: "{{ .CommitTimestamp }}"

archives:
  - formats: [tar.gz]
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README*
      - CHANGELOG*
      - docs
      - {src: bin/release/THIRD-PARTY-NOTICES.txt, strip_parent: true}
      - {src: bin/release/completions/*, dst: completions, strip_parent: true}

nfpms:
  - formats: [deb]
    file_name_template: "{{ .ConventionalFileName }}"
    maintainer: the dsh-vision authors
    license: MIT
    section: net
    description: |-
      proxy that lets text-only models work with images
      dsh-vision sits between a coding agent and its provider, and swaps each
      image in a request for a description from a vision model or from OCR.
    dependencies: [ca-certificates]
    recommends: [tesseract-ocr, tesseract-ocr-eng, tesseract-ocr-chi-sim]
    contents:
      - {src: LICENSE, dst: /usr/share/doc/dsh-vision/copyright}
      - {src: bin/release/THIRD-PARTY-NOTICES.txt, dst: /usr/share/doc/dsh-vision/THIRD-PARTY-NOTICES.txt}
      - {src: docs/*.md, dst: /usr/share/doc/dsh-vision/}
      - {src: bin/release/completions/dsh-vision.bash, dst: /usr/share/bash-completion/completions/dsh-vision}
      - {src: bin/release/completions/dsh-vision.zsh, dst: /usr/share/zsh/vendor-completions/_dsh-vision}
      - {src: bin/release/completions/dsh-vision.fish, dst: /usr/share/fish/vendor_completions.d/dsh-vision.fish}

checksum:
  name_template: checksums.txt

snapshot:
  version_template: "{{ incpatch .Version }}-dev.{{ .ShortCommit }}"

# Packages are left in dist/; there is nowhere to publish them yet.
release:
  disable: true
changelog:
  disable: true
