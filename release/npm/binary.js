const { name, version } = require("./package.json");

/**
 * The path of the native binary, which comes in a package of its own.
 * @returns {string}
 */
module.exports = function binary() {
  const own = `${name}-${process.platform}-${process.arch}`;
  try {
    return require.resolve(`${own}/bin/hookguard${process.platform === "win32" ? ".exe" : ""}`);
  } catch {
    throw new Error(`the package ${own} is missing. Install ${own}@${version} too, if there is one for this system.`);
  }
};
