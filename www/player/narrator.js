// One sentence for what has just happened, where the scenario has no caption of its own.

/** @import { Happening, Losses, Snapshot } from '#core' */
/** @import { Wording } from '../messages/wording.js' */

/**
 * The most particular wording that the catalogue has for these happenings, which are of one kind.
 * @type {(t: Wording, snapshot: Snapshot, happenings: Happening[]) => string}
 */
export function tell(t, { scene, model, ticks }, happenings) {
  const last = happenings.at(-1);
  if (!last) return '';
  const { kind, word, chip, peer_name: peer, client } = last;
  const numbers = [...new Set(happenings.flatMap(({ chip }) => chip?.label ?? chip?.number ?? []))];
  const names = [...new Set(happenings.flatMap((happening) => happening.client_name ?? []))];
  const shapes = [
    numbers.length > 1 && 'many',
    !chip && 'nochip',
    peer === undefined && 'nopeer',
    client === undefined && 'noclient',
  ];
  // `ticks` is for what the teaching models share.
  const scopes = [`fact.${model}`, ...(ticks ? ['fact.ticks'] : []), 'fact'];
  // A release has a text only if a standby on another history brought it about.
  const form = kind === 'release' && last.text ? 'astray' : word;
  const stems = scopes.flatMap((scope) => [`${scope}.${kind}.${form}`, `${scope}.${kind}`]);
  const keys = stems.flatMap((stem) => [...shapes.filter(Boolean).map((shape) => `${stem}.${shape}`), stem]);
  const key = keys.find(t.has);
  const node = scene.nodes[last.node];
  return !key
    ? ''
    : t(key, {
        node: last.node_name,
        timeline: node?.timeline,
        peer: peer ?? '',
        client: t.list(names),
        commit: t.list(numbers),
        position: last.position ?? 0,
        word,
        text: last.text,
      });
}

/** `key` for one commit, and `key.many` for several. @type {(t: Wording, key: string, losses: Losses, values?: object) => string} */
export function tellLosses(t, key, { count, first }, values = {}) {
  if (count === 0) return t(`${key}.none`, values);
  const commit = t.list(count > first.length ? [...first, t('list.more', { count: count - first.length })] : first);
  return t(count > 1 ? `${key}.many` : key, { ...values, commit });
}

/** @type {(t: Wording, snapshot: Snapshot, interactive: boolean) => string} */
export function narrate(t, snapshot, interactive) {
  const kind = snapshot.latest[0]?.kind;
  const { lost, toll, motions } = snapshot;
  if (['fork', 'promoted', 'new_timeline'].includes(kind) && motions.length === 0) {
    if (toll?.lost_load)
      return t('narrator.lost_load', {
        count: t.number(toll.lost_load + lost.count),
        time: t.duration(toll.lost_window, false),
      });
    if (lost.count > 0) return tellLosses(t, 'narrator.lost', lost);
  }
  return tell(t, snapshot, snapshot.latest) || (interactive && !kind ? t('narrator.invitation') : '');
}
