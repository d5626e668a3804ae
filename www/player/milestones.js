// A turning point of the run, in a few words.

/** @import { Happening, Snapshot } from '#core' */
/** @import { Wording } from '../messages/wording.js' */

const GOOD = ['heal', 'healed', 'start', 'started', 'acknowledged', 'release'];
const NEUTRAL = ['fork', 'promoted', 'new_timeline', 'elected', 'rewind', 'backup', 'stop', 'drain'];

/** @type {(t: Wording, snapshot: Pick<Snapshot, 'scene'>, happening: Happening) => { text: string, tone: string }} */
export function milestone(t, { scene }, { kind, word, node, peer, client_name: client }) {
  const values = { node: scene.nodes[node]?.name, peer: scene.nodes[peer ?? node]?.name, client };
  const keys = [`past.${kind}.${word}`, ...(peer === undefined ? [`past.${kind}.nopeer`] : []), `past.${kind}`];
  const isGood = GOOD.includes(kind) || word === 'ok';
  const tone = isGood ? 'ok' : NEUTRAL.includes(kind) || word === 'stopped' ? 'ink' : 'bad';
  return { text: t(keys.find(t.has) ?? kind, values), tone };
}

/** Those of a frame, oldest first. @type {(t: Wording, snapshot: Snapshot) => string} */
export const storySoFar = (t, snapshot) =>
  snapshot.milestones.map(([happening]) => milestone(t, snapshot, happening).text).join(' › ');
