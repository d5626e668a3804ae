// The page inside an iframe: its messages, and its manners towards a deck. See docs/embedding.md.

import { controllerOf } from '../element/element.js';
import { directionOf } from '../element/keys.js';

/** @import { WalScope } from '../element/element.js' */

const PROTOCOL = 1;

/** @type {Record<string, (element: WalScope, value: any) => unknown>} */
const METHODS = {
  play: (element) => element.play(),
  pause: (element) => element.pause(),
  next: (element) => element.next(),
  previous: (element) => element.previous(),
  seek: (element, ms) => element.seek(ms),
  execute: (element, statement) => element.execute(statement),
  load: (element, text) => Object.assign(element, { scenario: text }),
  step: (element, value) =>
    controllerOf(element).act((player) => {
      player.backToLesson();
      const step = Math.max(0, Number(value) || 0);
      if (step === player.step + 1) player.playStep(step);
      else player.showStep(step);
    }),
};

/**
 * Call it before the wasm starts, since a deck's first message is not repeated.
 * @param {WalScope} element
 * @param {Promise<unknown>} opened
 */
export function serveParent(element, opened) {
  const controller = controllerOf(element);
  /** @type {(event: string, detail?: object) => void} */
  const post = (event, detail) => parent.postMessage({ walscope: PROTOCOL, event, ...detail }, '*');
  // A sandboxed frame's origin is "null", so the sender is known by its window.
  addEventListener('message', async ({ source, data }) => {
    if (source !== parent) return;
    await opened;
    if (data === 'slide:stop' || data === 'slide:start') {
      const starts = data === 'slide:start';
      controller.offSlide = !starts;
      if (!starts && document.hasFocus()) parent.focus();
      controller.act((player) => starts && player.playhead === 0 && !player.playing && player.playStep(1));
    } else if (data?.walscope === PROTOCOL && 'method' in data) {
      try {
        if (!Object.hasOwn(METHODS, data.method)) throw new Error(`there is no method "${data.method}"`);
        METHODS[data.method](element, data.value);
      } catch (error) {
        post('error', { message: /** @type {Error} */ (error).message });
      }
    }
  });
  for (const type of ['step', 'end']) {
    element.addEventListener(type, (event) => opened.then(() => post(type, /** @type {CustomEvent} */ (event).detail)));
  }
  controller.addEventListener('key', (event) => {
    const forwards = directionOf(/** @type {CustomEvent<KeyboardEvent>} */ (event).detail);
    // This is reveal.js's own protocol.
    if (forwards !== undefined) parent.postMessage(JSON.stringify({ method: forwards ? 'next' : 'prev' }), '*');
  });
  opened.then(() => post('ready', { steps: controller.player?.outline.step_count ?? 0 }));
}
