#!/usr/bin/env bash
# Usage: deploy/notices.sh FILE
# Writes the licences of all third-party code in the binary. Needs go and micromamba.
set -euo pipefail
shopt -s nullglob
export LC_ALL=C

output=${1:?usage: deploy/notices.sh FILE}
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

section() { # TITLE FILE
	printf '\n\n======== %s ========\n\n' "$1"
	cat "$2"
}

# Each folder of a module that some platform's build compiles, and those above it.
compiled_folders() {
	for system in linux darwin windows; do
		GOOS=$system go list -deps -f '{{with .Module}}{{if not .Main}}{{.Path}}@{{.Version}}|{{.Dir}}|{{$.Dir}}{{end}}{{end}}' ./cmd/dsh-vision
	done | while IFS='|' read -r module root folder; do
		while [[ $folder == "$root"/* ]]; do
			echo "$module|$root|$folder"
			folder=${folder%/*}
		done
		echo "$module|$root|$root"
	done | sort -u
}

go_modules() {
	section "Go's standard library" "$(go env GOROOT)/LICENSE"
	compiled_folders | while IFS='|' read -r module root folder; do
		files=("$folder"/{LICEN[CS]E,Licen[cs]e,COPYING,NOTICE,PATENTS}*)
		if [[ $folder == "$root" && ${#files[@]} == 0 ]]; then
			echo "$module has no licence file" >&2
			exit 1
		fi
		for file in ${files[@]+"${files[@]}"}; do
			section "$module${file#"$root"}" "$file"
		done
	done
}

# go-pdfium embeds a build of PDFium without its licences. pypdfium2 collects
# those of PDFium and of the libraries that it is built with.
pdfium() {
	CONDA_OVERRIDE_GLIBC=2.36 micromamba create --yes --quiet --no-deps --prefix "$scratch/pdfium" \
		--override-channels --channel conda-forge --platform linux-64 pypdfium2=5.13.0 >&2
	local folder
	folder=$(find "$scratch/pdfium" -type d -name BUILD_LICENSES | head -n 1)
	section "PDFium" "$folder/pdfium.txt"
	# The WebAssembly build also holds musl and LLVM's libraries, through Emscripten.
	for file in "$folder"/{*.*,pdfium-binaries_musl/musl.txt,all_except_musl/llvm-libc.txt}; do
		[[ $file == */pdfium.txt ]] || section "in PDFium: ${file##*/}" "$file"
	done
}

{
	echo "dsh-vision contains the software below."
	echo "It is based in part on the work of the FreeType Team, and on the work of the Independent JPEG Group."
	go_modules
	pdfium
	section "Picture decoders" internal/picture/codec/NOTICE
} >"$scratch/notices"
mkdir -p "$(dirname "$output")"
cp "$scratch/notices" "$output"
