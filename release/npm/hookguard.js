#!/usr/bin/env node
// Starts the native binary. `hookguard install` then registers that, so this script is on no call's path.

const { spawnSync } = require("node:child_process");

const binary = require("./binary.js");

try {
  const { error, status } = spawnSync(binary(), process.argv.slice(2), { stdio: "inherit" });
  if (error) throw error;
  process.exitCode = status ?? 1;
} catch (error) {
  console.error(`hookguard: ${error instanceof Error ? error.message : error}`);
  // Some clients deny a call whose hook fails.
  process.exitCode = process.argv[2] === "hook" ? 0 : 1;
}
