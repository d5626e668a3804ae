// Compiles the Rust crates into build/: for each its wasm, its glue and its types.

import { readFileSync, statSync, writeFileSync } from 'node:fs';
import { homedir } from 'node:os';
import path from 'node:path';
import { transformSync } from 'esbuild';
import { bind, buildTool, packed } from './pack.js';
import { TARGET } from './setup.js';
import { output, root, run, runMeanwhile } from './shell.js';

const targetDirectory = () =>
  JSON.parse(output('cargo', 'metadata', '--no-deps', '--format-version', '1')).target_directory;
// A panic names its source file, and a published page must not say where it was built.
// The core's own prefix only costs bytes.
const cargoHome = process.env.CARGO_HOME ?? path.join(homedir(), '.cargo');
const remaps = [`${cargoHome}=cargo`, 'crate/src='].map((remap) => `--remap-path-prefix=${remap}`);
const FLAGS = `target.${TARGET}.rustflags = ${JSON.stringify(remaps)}`;
const BUILD = ['build', '--lib', '--profile', 'wasm', '--target', TARGET, '--config', FLAGS];

/** @type {(compiled: string, made: string) => boolean} */
const isFresh = (compiled, made) =>
  (statSync(made, { throwIfNoEntry: false })?.mtimeMs ?? 0) > statSync(compiled).mtimeMs;

/** @type {(compiled: string, folder: string) => void} */
function pack(compiled, folder) {
  const built = (/** @type {string} */ name) => path.join(root, folder, name);
  if (isFresh(compiled, built('packed.js'))) return;

  // No wasm-opt: it shortens the module, but the result compresses worse, and that is what is shipped.
  bind(compiled, folder);

  // The glue keeps its instance in module variables. Inside a function, each call has its own.
  // As a module from esbuild it has one list of exports, which becomes the function's result.
  const { code } = transformSync(readFileSync(built('core.js'), 'utf8'), { format: 'esm' });
  const [body, exported] = code.split(/^export /m);
  const result = exported.replace(/(\w+) as (\w+)/g, '$2: $1');
  writeFileSync(built('glue.js'), `export function createGlue() {\n${body}return ${result}}\n`);
  writeFileSync(built('glue.d.ts'), "export function createGlue(): typeof import('./core.js');\n");

  writeFileSync(built('packed.d.ts'), 'export const packedWasm: string;\n');
  writeFileSync(built('packed.js'), `export const packedWasm = '${packed(readFileSync(built('core_bg.wasm')))}';\n`);
}

/** The core as the page and the package have it, and the GIF encoder. */
export async function buildPageWasm() {
  await Promise.all([runMeanwhile('cargo', ...BUILD, '-p', 'walscope-core', '-p', 'walscope-gif'), buildTool()]);
  const compiled = path.join(targetDirectory(), TARGET, 'wasm');
  pack(path.join(compiled, 'walscope_core.wasm'), 'build');
  pack(path.join(compiled, 'walscope_gif.wasm'), 'build/gif');
}

export async function buildEmbedWasm() {
  // In one directory, the two builds of the core would keep replacing each other.
  const target = path.join(targetDirectory(), 'embed');
  await runMeanwhile('cargo', ...BUILD, '-p', 'walscope-core', '--no-default-features', '--target-dir', target);
  pack(path.join(target, TARGET, 'wasm', 'walscope_core.wasm'), 'build/embed');
}

/** The command line, for `npx walscope`. It is read from a disk, so it is compiled for speed. */
export function buildCommands() {
  run('cargo', 'build', '--lib', '--profile', 'commands', '--target', TARGET, '-p', 'walscope');
  const compiled = path.join(targetDirectory(), TARGET, 'commands', 'walscope_commands.wasm');
  if (!isFresh(compiled, path.join(root, 'dist', 'commands', 'core.js'))) bind(compiled, 'dist/commands');
}
