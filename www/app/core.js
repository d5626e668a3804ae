// Stands in for engine/core.js in the full page, whose core comes in a script of its own. So there
// can be something to look at while that arrives and is unpacked.

/** A tab or a frame that is hidden paints nothing, so it waits no longer than this, in milliseconds. */
const PATIENCE = 150;

/** @type {Promise<unknown> | undefined} */
let painted;

/** Unpacking blocks the page's thread, so it is put off until what is drawn by now has been painted. */
export function paintFirst() {
  painted = new Promise((resolve) => {
    requestAnimationFrame(() => setTimeout(resolve));
    setTimeout(resolve, PATIENCE);
  });
}

export async function packedCore() {
  if (!globalThis.walscopeCore) await new Promise((resolve) => addEventListener('walscope-core', resolve));
  await painted;
  return walscopeCore;
}
