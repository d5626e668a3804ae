// The Rust core. It is compiled once; each user gets an instance with a memory of its own, so one
// that traps takes no other with it, and one that is dropped gives all its memory back.

import { createGlue } from '#build/glue.js';
import { packedCore } from '#packed-core';
import { unpack } from './unpack.js';

/** @typedef {typeof import('#core')} Engine */

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;

/** @param {string} packed */
export const compile = async (packed) => WebAssembly.compile(await unpack(packed));

export function compiledModule() {
  compiled ??= packedCore().then(compile);
  return compiled;
}

/** @returns {Promise<Engine>} */
export async function createEngine() {
  const engine = createGlue();
  await engine.default({ module_or_path: await compiledModule() });
  return engine;
}
