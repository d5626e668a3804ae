// One sentence for why a commit waits, returned or was lost. Every part of it comes from the run.

/** @import { Holding, Snapshot, WaitView, Why } from '#core' */
/** @import { Wording } from '../messages/wording.js' */

/** @type {(t: Wording, snapshot: Snapshot, wait: WaitView, values: object) => string} */
function whyItWaits(t, { scene, ticks }, { mode, policy, needed, standbys, absent }, values) {
  const name = (/** @type {{ node: number }} */ { node }) => scene.nodes[node].name;
  const counted = standbys.filter(({ sync_state }) => sync_state !== 'potential');
  const have = counted.filter(({ confirmed }) => confirmed).map(name);
  const count = have.length === 0 ? 'none' : have.length < needed ? 'few' : 'enough';
  const others = standbys.flatMap((standby) => {
    const words = { node: name(standby), silence: t.duration(standby.silence, ticks) };
    if (standby.sync_state === 'potential') return standby.confirmed ? t('why.spare', words) : [];
    const { reads, card } = scene.nodes[standby.node];
    const isLazy = card.type === 'postgres_receiver' && (mode === 'apply' || !card.synchronous);
    const cause = isLazy ? `receiver.${mode}` : mode === 'apply' && reads?.held ? 'held' : 'silent';
    return standby.confirmed ? [] : t(`why.${cause}`, words, 'why.silent');
  });
  const missing = absent.length > 0 ? [t('why.absent', { names: t.list(absent) })] : [];
  const clauses = [t('why.waits', { ...values, mode }), t(`why.has.${count}`, { policy, nodes: t.list(have) })];
  return t('why.sentence', { clauses: [...clauses, ...others.slice(0, 3), ...missing].join(t('why.separator')) });
}

/** Which nodes have a commit on disk, or failing that in memory. @type {(t: Wording, snapshot: Snapshot, holdings: Holding[]) => string} */
export function whereItIs(t, { scene }, holdings) {
  const holders = (/** @type {Holding[]} */ stages) =>
    scene.nodes.filter((_, id) => stages.includes(holdings[id])).map(({ name }) => name);
  const durable = holders(['flushed', 'applied']);
  if (durable.length > 0) return t(durable.length > 1 ? 'where.disks' : 'where.disk', { nodes: t.list(durable) });
  const volatile = holders(['inserted', 'written']);
  return volatile.length > 0 ? t('where.memory', { nodes: t.list(volatile) }) : t('where.nowhere');
}

/** The subscribers for which a commit is a phantom or a gap. @type {(snapshot: Snapshot, commit: number) => { kind: 'phantom' | 'gap', node: string }[]} */
export const feedDamage = ({ scene }, commit) =>
  scene.nodes.flatMap(({ name: node, card }) => {
    if (card.type !== 'postgres_subscriber') return [];
    const lists = /** @type {const} */ ([
      ['phantom', card.phantoms],
      ['gap', card.missed],
    ]);
    return lists.flatMap(([kind, { shown }]) => (shown.some(({ number }) => number === commit) ? { kind, node } : []));
  });

/** @type {(t: Wording, snapshot: Snapshot, why: Why) => string} */
export function tellWhy(t, snapshot, why) {
  const commit = why.entry.chip.number;
  const damage = feedDamage(snapshot, commit).map(({ kind, node }) => t(`why.${kind}`, { commit, node }));
  return damage.length > 0 ? damage.join(' ') : tellFate(t, snapshot, why);
}

/** @type {(t: Wording, snapshot: Snapshot, why: Why) => string} */
function tellFate(t, snapshot, { entry, wait, events }) {
  const { nodes } = snapshot.scene;
  const { chip, told, fork, fate } = entry;
  const find = (/** @type {string} */ kind) => events.findLast(({ happening }) => happening.kind === kind)?.happening;
  const [release, exit] = [find('release'), find('leave')?.word];
  const values = {
    commit: chip.number,
    position: chip.position,
    client: entry.client,
    node: nodes[entry.node].name,
    level: entry.level,
    peer: nodes[release?.peer ?? entry.node].name,
    mode: release?.word,
    took: told && t.duration(told.at - entry.written_at, snapshot.ticks),
    where: told && whereItIs(t, snapshot, told.holdings),
    timeline: fork?.timeline,
    fork: fork?.position,
  };
  if (t.has(`why.${snapshot.model}.${fate}`)) {
    const cause = ['forgot', 'overwritten', 'chosen_again', 'overruled'].findLast(find);
    return t(`why.${snapshot.model}.${fate}.${cause}`, values, `why.${snapshot.model}.${fate}`);
  }
  if (wait) return whyItWaits(t, snapshot, wait, values);
  if (fate === 'lost') return t(`why.lost.${fork?.cause}`, values, fork ? 'why.lost.promotion' : 'why.lost');
  if (fate !== 'safe' && fate !== 'at_risk') return t(`why.${release ? 'woken' : fate}`, values);
  const astray = find('leave')?.text;
  if (astray) return t('why.astray', { ...values, peer: astray });
  const unasked = exit === 'fast_path' && ['off', 'local'].includes(entry.level);
  return t(unasked ? 'why.unasked' : `why.${exit}`, values, 'why.returned');
}
