// The package's module: scenarios with no page, in Node.js or under a bundler.

import { createEngine } from './instance.js';

/** Between so many moves, other work gets a turn. */
const MOVES = 200_000;

/** @typedef {import('#core').Report} Report */

/**
 * Runs a scenario to its end. Resolves to the object that `walscope run --json` prints.
 * @param {string} text
 * @param {{ maxEvents?: number }} [options]
 * @returns {Promise<Report>}
 */
export async function runScenario(text, { maxEvents } = {}) {
  if (typeof text !== 'string') throw new TypeError("runScenario takes a scenario's text");
  const run = new (await createEngine()).Headless(text, maxEvents);
  while (!run.work(MOVES)) await new Promise((resolve) => setTimeout(resolve));
  return run.report();
}
