// @ts-check
// Packs what GoReleaser built as npm packages: one for each platform, and the
// launcher that depends on them. In the clone: node npm/pack.mjs [DIST]
import { execFileSync } from "node:child_process";
import { cpSync, mkdirSync, mkdtempSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { basename, join, resolve } from "node:path";

/** @typedef {{type: string, path: string, goos: string, goarch: string}} Artifact */

const dist = resolve(process.argv[2] ?? "dist");
const output = join(dist, "npm");

/** @type {Record<string, string>} Node's names, where they are not Go's. */
const nodeNames = { windows: "win32", amd64: "x64" };

/** @type {{version: string}} */
const { version } = JSON.parse(readFileSync(join(dist, "metadata.json"), "utf8"));
/** @type {Artifact[]} */
const artifacts = JSON.parse(readFileSync(join(dist, "artifacts.json"), "utf8"));

/**
 * @param {Record<string, unknown>} manifest
 * @param {Record<string, string>} files the source of each file in the package
 */
function pack(manifest, files) {
  const folder = mkdtempSync(join(tmpdir(), "dsh-vision-npm-"));
  try {
    for (const [name, source] of Object.entries({ LICENSE: "LICENSE", ...files })) {
      cpSync(source, join(folder, name));
    }
    writeFileSync(join(folder, "package.json"), JSON.stringify({ ...manifest, version, license: "MIT" }, null, 2) + "\n");
    execFileSync("npm", ["pack", "--loglevel=error", "--pack-destination", output], { cwd: folder, stdio: "inherit" });
  } finally {
    rmSync(folder, { recursive: true });
  }
}

mkdirSync(output, { recursive: true });
/** @type {Record<string, string>} */
const optionalDependencies = {};
for (const { path, goos, goarch } of artifacts.filter((artifact) => artifact.type === "Binary")) {
  const [os, cpu] = [goos, goarch].map((name) => nodeNames[name] ?? name);
  const name = `dsh-vision-${os}-${cpu}`;
  optionalDependencies[name] = version;
  pack(
    // Yarn cannot run a program that it keeps zipped.
    { name, description: `The dsh-vision program for ${os} on ${cpu}`, os: [os], cpu: [cpu], preferUnplugged: true },
    { [`bin/${basename(path)}`]: path, "THIRD-PARTY-NOTICES.txt": "bin/release/THIRD-PARTY-NOTICES.txt" },
  );
}
pack(
  {
    name: "dsh-vision",
    description: "A proxy that lets text-only models work with images",
    bin: { "dsh-vision": "launcher.js" },
    engines: { node: ">=18" },
    optionalDependencies,
  },
  { "launcher.js": "npm/launcher.js", "README.md": "README.md" },
);
