// Takes down each lesson's first frame, for www/app/opening.js.

import { writeFileSync } from 'node:fs';
import path from 'node:path';
import { Player } from '../www/player/player.js';
import { focusOn, showsFlow } from '../www/stage/figures/index.js';
import { USUAL_PARTS } from '../www/stage/stage.js';
import { root } from './shell.js';

/** @import { Engine } from '../www/engine/instance.js' */

/** There is none where the first frame needs more of the engine than a snapshot. @type {(engine: Engine, text: string) => string} */
function openingOf(engine, text) {
  const player = new Player(engine, text);
  const snapshot = player.simulation.snapshot(focusOn(new Set(USUAL_PARTS)));
  const { knobs, step_count: steps } = player.outline;
  player.free();
  const parts = new Set(snapshot.parts ?? USUAL_PARTS);
  const needsMore = knobs.length > 0 || snapshot.chart || parts.has('check') || showsFlow(parts);
  if (needsMore || !snapshot.caption) return '';
  const names = snapshot.scene.nodes.flatMap(({ card }) => ('names' in card && card.names) || []);
  const lists = Object.fromEntries(names.map((list) => [list, engine.readStandbyNames(list)]));
  return JSON.stringify({ snapshot, steps, lists });
}

/** @type {(engine: Engine, lessons: { text: string }[]) => void} */
export function gatherOpenings(engine, lessons) {
  const openings = lessons.map(({ text }) => openingOf(engine, text));
  writeFileSync(path.join(root, 'build', 'openings.js'), `export const openings = ${JSON.stringify(openings)};\n`);
  writeFileSync(path.join(root, 'build', 'openings.d.ts'), 'export const openings: string[];\n');
}
