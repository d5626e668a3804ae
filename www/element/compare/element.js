// <wal-scope-compare>. Its attributes and methods are public: see docs/embedding.md.

import { parsed } from '../../engine/parsed.js';
import { wordingFor } from '../../messages/languages.js';
import { createWording } from '../../messages/wording.js';
import { joinDeck } from '../deck.js';
import { Comparison } from './comparison.js';

class WalScopeCompare extends HTMLElement {
  static observedAttributes = ['step', 'lang'];

  #comparison = new Comparison(this, createWording());
  /** @type {(() => void) | undefined} */
  #leaveDeck;
  /** @type {(value?: undefined) => void} */
  #becomeReady = () => {};
  /** Resolves once the first frame is drawn, or the reason why there is none. */
  ready = new Promise((resolve) => {
    this.#becomeReady = resolve;
  });

  async connectedCallback() {
    const comparison = this.#comparison;
    comparison.meaning = () => this.getAttribute('meaning') ?? '';
    await Promise.all([this.#speak(), parsed()]);
    if (!this.isConnected) return;
    const texts = [...this.querySelectorAll('script[type="text/plain"]')].map(({ textContent }) => textContent ?? '');
    await comparison.open(texts, { moment: this.#moment });
    // A deck needs the number of steps.
    comparison.player?.whenKnown(() => {
      comparison.player?.goTo(this.#moment);
      this.#leaveDeck?.();
      this.#leaveDeck = joinDeck(this, comparison);
    });
    this.#becomeReady();
  }

  disconnectedCallback() {
    this.#leaveDeck?.();
    this.#comparison.close();
  }

  /** @param {string} name */
  attributeChangedCallback(name) {
    if (name === 'step') this.#comparison.act((player) => player.goTo(this.#moment));
    else if (this.isConnected) this.#speak();
  }

  get #moment() {
    return { step: Math.max(Math.floor(Number(this.getAttribute('step'))) || 1, 1) };
  }

  async #speak() {
    this.#comparison.speak(await wordingFor(this));
  }

  /** Plays the next step. Returns `false` if there is none. */
  next() {
    return this.#comparison.step(true);
  }

  /** Shows the step before, at rest. Returns `false` if there is none. */
  previous() {
    return this.#comparison.step(false);
  }
}

if (!customElements.get('wal-scope-compare')) customElements.define('wal-scope-compare', WalScopeCompare);
