#!/usr/bin/env node
// Starts the program from the package for this platform, which npm chose by its `os` and `cpu`.
"use strict";

const { spawn } = require("node:child_process");

const platform = `${process.platform}-${process.arch}`;
// Windows on arm64 runs the x64 program.
const name = `skillstats-${platform === "win32-arm64" ? "win32-x64" : platform}`;

/** @type {(message: string) => never} */
const fail = (message) => {
  console.error(`error: ${message}`);
  process.exit(2);
};

/** @type {() => string} */
const findProgram = () => {
  try {
    return require.resolve(`${name}/skillstats${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    return fail(`${name} is not installed. Install again without --omit=optional, or build skillstats with cargo`);
  }
};

const child = spawn(findProgram(), process.argv.slice(2), { stdio: "inherit" });
// The program decides what a signal means: `eval` stops its runs first.
for (const signal of /** @type {const} */ (["SIGINT", "SIGTERM", "SIGHUP"])) process.on(signal, () => child.kill(signal));
child.on("error", (error) => fail(`cannot start ${name}: ${error.message}`));
child.on("exit", (status, signal) => {
  if (signal === null) process.exit(status);
  process.removeAllListeners(signal);
  process.kill(process.pid, signal);
});
