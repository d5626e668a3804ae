// The statements that change `synchronous_standby_names` at one press.

import { applicationName, isSynchronous, mostCounted } from '../stage/cards/standby-list.js';

/** @import { NamesReading, PrimaryCard, Snapshot } from '#core' */
/** @import { Engine } from '../engine/instance.js' */

/** @typedef {(engine: Engine, snapshot: Snapshot, node: number) => string} Edit */

/** @type {(engine: Engine, snapshot: Snapshot, primary: number, change: (list: NamesReading) => Partial<NamesReading>) => string} */
function edited(engine, { scene }, primary, change) {
  const { name, card } = scene.nodes[primary];
  const list = engine.readStandbyNames(/** @type {PrimaryCard} */ (card).names);
  const { method = 'first', count, members } = { ...list, ...change(list) };
  const text = engine.writeStandbyNames(method, Math.max(count, 1), members);
  return `set ${name} synchronous_standby_names = ${engine.quote(text)}`;
}

/** Makes a standby synchronous, or takes it off the list. Under FIRST, only the head of the list is. @type {Edit} */
export function switchStandby(engine, snapshot, id) {
  const { nodes } = snapshot.scene;
  const { places } = snapshot.arrangement;
  const primary = places[id].upstream ?? id;
  const name = applicationName(nodes[id]);
  const isOther = (/** @type {string} */ member) => member.toLowerCase() !== name.toLowerCase();
  return edited(engine, snapshot, primary, ({ method, count, members }) => {
    const others = members.filter(isOther);
    if (!isSynchronous(nodes[id])) return { members: method === 'any' ? [...others, name] : [name, ...others] };
    // `*` would match it still, so the rest go by their names.
    const followers = nodes.filter((_, other) => places[other].upstream === primary).map(applicationName);
    const rest = [...new Set(others.flatMap((member) => (member === '*' ? followers.filter(isOther) : member)))];
    return { members: rest, count: Math.min(count, rest.length) };
  });
}

/** FIRST for ANY, and ANY for FIRST. @type {Edit} */
export const otherMethod = (engine, snapshot, id) =>
  edited(engine, snapshot, id, ({ method }) => ({ method: method === 'any' ? 'first' : 'any' }));

/** Waits for one standby more, and after all of them for one again. @type {Edit} */
export const nextCount = (engine, snapshot, id) =>
  edited(engine, snapshot, id, (list) => ({
    count: list.count < mostCounted(snapshot, id, list) ? list.count + 1 : 1,
  }));
