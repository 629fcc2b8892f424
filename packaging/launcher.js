#!/usr/bin/env node
// Starts the program from the package for this platform, which npm chose by its `os` and `cpu`.
"use strict";

const { spawnSync } = require("node:child_process");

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

/** @type {(program: string, args: string[]) => number} */
const run = (program, args) => {
  // The program takes this process's place, so it gets every signal itself: `eval` stops its runs first.
  if (process.platform !== "win32") process.execve?.(program, [program, ...args]);
  // Windows cannot do that, but its Ctrl-C reaches both processes. This one only has to wait.
  process.on("SIGINT", () => {});
  const { error, status } = spawnSync(program, args, { stdio: "inherit" });
  if (error) throw error;
  return status ?? 2;
};

try {
  process.exitCode = run(findProgram(), process.argv.slice(2));
} catch (error) {
  fail(`cannot start ${name}: ${Error.isError(error) ? error.message : error}`);
}
