// One plain sentence for the word that the pointer rests on, or for the part that has the focus.

import { termsOf } from '../stage/terms.js';
import { tookFocusByPointer } from './keys.js';

/** @import { Screen } from './screen.js' */

/** How long the pointer has to rest, in milliseconds. */
const REST = 450;

export class Explainer {
  element = Object.assign(document.createElement('p'), { className: 'explainer', role: 'tooltip', hidden: true });
  #screen;
  #timer = 0;

  /**
   * @param {Screen} screen
   * @param {HTMLElement} picture
   */
  constructor(screen, picture) {
    this.#screen = screen;
    picture.addEventListener('pointermove', ({ clientX: x, clientY: y, buttons }) => {
      this.hide();
      // Words let presses through to the card beneath, so they are found by their places.
      const isUnder = (/** @type {Element} */ word) => {
        const { left, right, top, bottom } = word.getBoundingClientRect();
        return x >= left && x <= right && y >= top && y <= bottom;
      };
      if (!buttons)
        this.#timer = window.setTimeout(
          () => this.#show([...picture.querySelectorAll('text')].findLast(isUnder)),
          REST,
        );
    });
    picture.addEventListener('focusin', ({ target }) => {
      if (!tookFocusByPointer()) this.#show(/** @type {Element} */ (target));
    });
    for (const type of ['pointerleave', 'pointerdown', 'focusout']) picture.addEventListener(type, () => this.hide());
  }

  hide() {
    clearTimeout(this.#timer);
    this.dismiss();
  }

  /** Takes the sentence away, but still answers a pointer that is coming to rest. */
  dismiss() {
    if (!this.element.hidden) this.element.hidden = true;
  }

  /** @param {Element | undefined} word */
  #show(word) {
    const { t, snapshot, frame, input } = this.#screen;
    const key = word && snapshot && !input.popup.isOpen ? termsOf(word, snapshot).find(t.has) : undefined;
    if (!word || !key) return;
    const { element } = this;
    element.textContent = t(key);
    element.hidden = false;
    // In shares of the frame, so that it is right in a slide that a transform has scaled.
    const [room, near, own] = [frame, word, element].map((box) => box.getBoundingClientRect());
    const left = Math.max(4, Math.min(near.left - room.left, room.width - own.width - 4));
    element.style.left = `${(100 * left) / room.width}%`;
    element.style.top = `${(100 * Math.min(near.bottom - room.top + 8, room.height - own.height)) / room.height}%`;
  }
}
