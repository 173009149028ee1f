// After an install, puts the native binary in the launcher's place, so that `hookguard` from PATH starts no Node either.

const { linkSync, renameSync } = require("node:fs");
const { join } = require("node:path");

const binary = require("./binary.js");

// On Windows, npm's wrappers give the launcher to Node whatever it holds.
if (process.platform !== "win32") {
  try {
    const link = join(__dirname, "native");
    linkSync(binary(), link);
    renameSync(link, join(__dirname, "hookguard.js"));
  } catch {
    // The launcher stays, and says what is missing when it is run.
  }
}
