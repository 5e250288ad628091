// Loaded into jsii's Node process. It changes how fast a synth is, never what it writes.
const Module = require("node:module");
const threads = require("node:worker_threads");
const { spawnSync } = require("node:child_process");

// CDKTF is archived, and nobody can act on what Node says of the functions that it uses.
process.noDeprecation = true;

// A provider's index.js loads some 1,500 modules; its lazy-index.js loads each on first use.
const resolve = Module._resolveFilename;
Module._resolveFilename = function (...args) {
  return resolve.apply(this, args).replace(/(@cdktf[\\/]provider-google(-beta)?[\\/]lib[\\/])index\.js$/, "$1lazy-index.js");
};

// CDKTF needs archiver only to zip an asset, and loading it takes two fifths of CDKTF's start.
const load = Module._load;
Module._load = function (request, parent, ...rest) {
  const real = () => load.call(this, request, parent, ...rest);
  const forAssets = request === "archiver" && /[\\/]lib[\\/]private[\\/]fs\.js$/.test(parent?.filename);
  return forAssets ? (...args) => real()(...args) : real();
};

// jsii builds its type index once, in a thread that a fast synth would outrun every time. So wait for it.
const Worker = threads.Worker;
threads.Worker = function (file, options) {
  if (!String(file).endsWith("runtime-index-worker.js")) return new Worker(file, options);
  const build = "new worker_threads.Worker(process.argv[1], JSON.parse(process.argv[2])), 0";
  const env = { ...process.env, NODE_OPTIONS: "" };
  spawnSync(process.execPath, ["-e", build, file, JSON.stringify(options)], { env, stdio: "ignore" });
  return { on() {} };
};
