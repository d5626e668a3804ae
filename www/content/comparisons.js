// The comparisons that ship with the page. The build gathers them from comparisons/.

import { comparisonFiles } from '#build/comparisons.js';

/** @import { Wording } from '../messages/wording.js' */

/** @typedef {{ name: string, title: (t: Wording) => string, texts: string[] }} Comparison */

export const MOST_SCENARIOS = 4;

/** Experiments go from the simplest question on, and models from the weakest promise. */
const ORDER = [
  ...['replication', 'failover', 'partition', 'slow-replica', 'reconnect', 'read-levels', 'stale-primary'],
  ...['postgres', 'async', 'wal-shipping', 'isr', 'raft', 'first'],
];

/** @param {string} name */
const rank = (name) => (ORDER.includes(name) ? ORDER.indexOf(name) : ORDER.length);

const files = comparisonFiles
  .map(({ file, title, text }) => {
    const [experiment, variant] = file.replace('.scenario', '').split('/');
    return { experiment, variant, title, text };
  })
  .sort((a, b) => rank(a.experiment) - rank(b.experiment) || rank(a.variant) - rank(b.variant));

/** Five do not fit, so an experiment that has them is shown twice: PostgreSQL takes async's place. @type {(name: string) => Comparison[]} */
function comparisonsOf(name) {
  const own = files.filter(({ experiment }) => experiment === name);
  const title = (/** @type {Wording} */ t) => t.caption(own[0].title);
  const without = (left = '') => own.filter(({ variant }) => variant !== left).map(({ text }) => text);
  if (own.length <= MOST_SCENARIOS) return [{ name, title, texts: without() }];
  return [
    { name, title, texts: without('postgres') },
    {
      name: `${name}-postgres`,
      title: (t) => t('compare.with_postgres', { title: title(t) }),
      texts: without('async'),
    },
  ];
}

export const COMPARISONS = [...new Set(files.map(({ experiment }) => experiment))].flatMap(comparisonsOf);
