// The two paths through syncrep.c, as flowcharts with one commit's own numbers.

import { ease } from '../geometry.js';

/** @import { Workings } from '#core' */
/** @import { View } from '../stage.js' */
/** @import { Flow } from './flowchart.js' */

/** What the core has noted of one commit, up to the playhead. @typedef {Workings & { commit: number }} Followed */

/** The places at which a backend decides, in order. */
export const POINTS = ['flush', 'fast_path', 'cap', 'recheck', 'insert', 'wake', 'exit'];
const EXITS = ['fast_path', 'recheck', 'insert'];
/** How many positions the picking step lists. */
const MOST_LISTED = 3;

/** The backend's way through SyncRepWaitForLSN. @type {(view: View, followed: Followed) => Flow} */
export function waitFlow({ t }, { wait, commit }) {
  const inside = wait.filter(({ point }) => point !== 'exit');
  const last = POINTS.indexOf(inside.at(-1)?.point ?? '');
  const exit = wait.find(({ point }) => point === 'exit');
  const exits = exit !== undefined && POINTS[last] !== 'wake';
  const steps = POINTS.map((point) => {
    const branch = wait.find((branch) => branch.point === point);
    const key = [`flow.${point}.${branch?.way}`, `flow.${point}.value`].find(t.has);
    const leaves = point === 'insert' && exits ? `flow.insert.exit.${exit.way}` : '';
    return {
      name: t(`flow.${point}`),
      values: branch && key ? t(key, branch).split('\n') : [],
      exit: EXITS.includes(point) ? t(leaves, {}, `flow.${point}.exit`) : undefined,
    };
  });
  const title = t(wait.length > 0 ? 'flow.wait' : 'flow.wait.none', { commit });
  return { title, steps, reached: exit && !exits ? POINTS.length : last + 1, exits };
}

/** The walsender's way through SyncRepReleaseWaiters, for the last reply that came while the commit waited. @type {(view: View, followed: Followed) => Flow} */
export function releaseFlow({ t, snapshot }, { wait, releases, commit }) {
  const release = releases.at(-1);
  const { senders = [], replier = 0, needed = 0, quorum, queues = [] } = release ?? {};
  const mode = wait.findLast(({ mode }) => mode)?.mode ?? 'flush';
  const index = queues.findIndex((queue) => queue.mode === mode);
  const { column = [], cursor_before: before, cursor_after: after, woken = 0 } = queues[index] ?? {};
  const name = (/** @type {number} */ at) => snapshot.scene.nodes[senders[at]?.node]?.name;
  const verdict = senders[replier]?.verdict;
  const first = Math.max(needed - MOST_LISTED, 0);
  const stops = [verdict !== 'kept', column.length < needed, false, before === after, woken === 0];
  const steps = [
    {
      name: t('flow.counts'),
      values: [`${name(replier)}:`, t(`inside.verdict.${verdict}`)],
      exit: t('flow.counts.exit'),
    },
    {
      name: t('flow.enough'),
      values: [t('flow.enough.value', { count: column.length, needed })],
      exit: t('flow.enough.exit'),
    },
    {
      name: release ? t(quorum ? 'flow.pick.any' : 'flow.pick.first', { needed }) : t('flow.pick'),
      values: column.slice(first, first + MOST_LISTED).map((at) => `${name(at)} ${senders[at].reported[index]}`),
      marked: needed - 1 - first,
      weight: 1.45,
    },
    { name: t('flow.cursor', { mode }), values: [after ?? ''], exit: t('flow.cursor.exit') },
    { name: t('flow.walk'), values: [String(woken)], exit: t('flow.walk.exit') },
    { name: t('flow.order'), note: t('flow.order.why'), weight: 2.3 },
  ];
  const stop = stops.indexOf(true);
  // One reply is one instant, so its steps light up while its wake-up is on show.
  const waking = snapshot.motions.find(({ happening }) => happening.kind === 'release');
  const whole = stop < 0 ? Math.max(Math.ceil(ease(waking?.progress ?? 1) * steps.length), 1) : stop + 1;
  const title = release ? t('flow.release', { commit, node: name(replier) }) : t('flow.release.none');
  return { title, steps, reached: release ? whole : 0, exits: stop >= 0 };
}
