// A turning point of the run, in a few words.

/** @import { Happening, Snapshot } from '#core' */
/** @import { Wording } from '../messages/wording.js' */

const GOOD = ['heal', 'healed', 'start', 'started', 'acknowledged', 'release', 'resume', 'boot', 'mend'];
const NEUTRAL = [
  'fork',
  'promoted',
  'new_timeline',
  'elected',
  'rewind',
  'backup',
  'stop',
  'drain',
  'follow',
  'set',
  'read',
  'catch_up',
  'request',
  'key_released',
];
/** How much of a setting's text is told. */
const MOST_TOLD = 64;

/** @type {(t: Wording, happening: Happening) => { text: string, tone: string }} */
export function milestone(t, { kind, word, node_name: node, peer_name: peer, chip, text, client_name: client }) {
  const values = {
    node,
    peer: peer ?? node,
    client,
    commit: chip?.number,
    word,
    text: text?.slice(0, MOST_TOLD),
  };
  const forms = [word, peer === undefined && 'nopeer', !chip && 'nochip'].filter(Boolean);
  const keys = [...forms.map((form) => `past.${kind}.${form}`), `past.${kind}`];
  const isAstray = kind === 'release' && text;
  const isGood = (GOOD.includes(kind) && !isAstray) || ['ok', 'up', 'thawed', 'started'].includes(word);
  const tone = isGood
    ? 'ok'
    : NEUTRAL.includes(kind) || (word === 'stopped' && !['store', 'archive'].includes(kind))
      ? 'ink'
      : kind === 'enqueue'
        ? 'wait'
        : 'bad';
  return { text: t(keys.find(t.has) ?? kind, values), tone };
}

/** About as many letters as fit above the scrubber. */
const LINE = 112;
const FORKS = ['fork', 'promoted', 'new_timeline', 'elected'];

/** Whether it is a fault or a fork, which are the causes of the rest. @param {{ kind: string, tone: string }} told */
export const isTurn = ({ kind, tone }) => tone === 'bad' || FORKS.includes(kind);

/** As many of them as fit on a line. Faults, forks and the last two stay longest. @type {(t: Wording, milestones: Snapshot['milestones']) => { text: string, tone: string }[]} */
export function inBrief(t, milestones) {
  const told = milestones.map(([happening]) => ({ ...happening, ...milestone(t, happening) }));
  while (told.reduce((sum, { text }) => sum + text.length + 3, 0) > LINE) {
    const routine = told.slice(0, -2).findIndex((each) => !isTurn(each));
    if (routine < 0) break;
    told.splice(routine, 1);
  }
  return told;
}

/** Those of a frame, oldest first. @type {(t: Wording, snapshot: Snapshot) => string} */
export const storySoFar = (t, snapshot) =>
  snapshot.milestones.map(([happening]) => milestone(t, happening).text).join(' › ');
