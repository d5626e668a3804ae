// The viewer's own work, kept in the browser where that is allowed. It is a stored format.

/** @typedef {{ id: string, title: string, text: string, saved: number }} Work */

const PREFIX = 'walscope.1.';
/** How many pieces of work that were only played with, and never typed in, are kept. */
const MOST_PLAYED = 10;

/** A sandboxed frame has no storage, and a full one takes no more. @template T @param {() => T} use */
function withStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** @param {string} name @returns {unknown} */
export const recall = (name) => withStorage(() => JSON.parse(localStorage.getItem(PREFIX + name) ?? 'null'));

/** Returns whether it was stored. @type {(name: string, value: unknown) => boolean} */
export const remember = (name, value) =>
  withStorage(() => {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
    return true;
  }) ?? false;

/** @param {string} id */
export function findWork(id) {
  const work = /** @type {Work & { typed?: boolean } | undefined} */ (recall(`work.${id}`));
  return typeof work?.text === 'string' ? work : undefined;
}

/** Newest first. Each has a key of its own, so two tabs do not overwrite each other. */
export function savedWork() {
  const [keys, start] = [withStorage(() => Object.keys(localStorage)) ?? [], `${PREFIX}work.`];
  const ids = keys.filter((key) => key.startsWith(start)).map((key) => key.slice(start.length));
  return ids.flatMap((id) => findWork(id) ?? []).sort((a, b) => b.saved - a.saved);
}

/** @param {string} id */
export const forgetWork = (id) => withStorage(() => localStorage.removeItem(`${PREFIX}work.${id}`));

/** Returns whether it was stored. @param {Work & { typed: boolean }} work */
export function saveWork(work) {
  const isNew = !recall(`work.${work.id}`);
  if (isNew)
    for (const old of savedWork()
      .filter(({ typed }) => !typed)
      .slice(MOST_PLAYED - 1))
      forgetWork(old.id);
  return remember(`work.${work.id}`, work);
}
