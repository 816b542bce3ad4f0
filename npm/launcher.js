#!/usr/bin/env node
// @ts-check
// Runs the program from the package for this platform, which npm installs as an
// optional dependency. Nothing is downloaded, and no install script runs.
"use strict";

const { spawn } = require("node:child_process");
const { constants } = require("node:os");

/** @returns {string} the program's path */
function findProgram() {
  const platform = `${process.platform}-${process.arch}`;
  const name = `dsh-vision-${platform}`;
  try {
    return require.resolve(`${name}/bin/dsh-vision${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    const isBuilt = name in require("./package.json").optionalDependencies;
    return fail(isBuilt
      ? `the package ${name} is missing; install dsh-vision again, without --omit=optional`
      : `there is no package for ${platform}; build the program with Go`);
  }
}

/**
 * @param {string} message
 * @returns {never}
 */
function fail(message) {
  console.error(`dsh-vision: ${message}`);
  process.exit(1);
}

const program = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
program.on("error", (error) => fail(error.message));
program.on("exit", (code, signal) => process.exit(signal ? 128 + constants.signals[signal] : code));
process.on("SIGTERM", () => program.kill("SIGTERM"));
// A terminal sends its Ctrl-C to the program too, which takes a second one as an order to quit at once.
process.on("SIGINT", () => process.stdin.isTTY || program.kill("SIGINT"));
