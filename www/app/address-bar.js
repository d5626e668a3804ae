// Keeps the address and the page's place the same, so that a reload, Back and a copied address each
// bring back what was on the screen.

import { openBook } from '../content/book.js';
import { wordingFor } from '../messages/languages.js';
import { fragmentFor, isInBook, isReading, readPlace, sourceIn } from './address.js';
import { IS_EXPORTED } from './documents.js';

/** @import { Page } from './page.js' */

/** What an address says about how the page looks. It stays as the place changes. */
const LOOKS = ['embed', 'autoplay', 'loop', 'controls', 'show', 'theme', 'lang'];
/** Browsers refuse an address that changes too often. These are the pauses at rest and while playing, in milliseconds. */
const PAUSE = { resting: 350, playing: 1000 };

/** What no fragment stands for. A frame and an exported page go straight to the stage. */
const BARE = window.parent === window && !IS_EXPORTED ? '#front' : '#';

/** pandoc drops a frame's fragment when it embeds the page, and keeps its `name`. */
export const address = () =>
  new URLSearchParams((location.hash || (window.name.startsWith('#') ? window.name : BARE)).slice(1));

/** @type {(method: 'pushState' | 'replaceState', fragment: string) => void} */
function setFragment(method, fragment) {
  try {
    const state = method === 'replaceState' ? history.state : null;
    history[method](state, '', fragment === BARE ? location.href.replace(/#.*/, '') : fragment);
  } catch (error) {
    // Some frames may not change their address, and Safari limits how often. The page works without.
    if (!(error instanceof DOMException)) throw error;
  }
}

/** Drops a look that the viewer has just chosen otherwise, or a reload would bring it back. @param {string} name */
export function forgetLook(name) {
  const kept = address();
  kept.delete(name);
  if (address().has(name)) setFragment('replaceState', `#${kept}`.replace(/=(?=&|$)/g, ''));
}

export class AddressBar {
  #page;
  /** Counts the addresses that were set out for, so that a slow one does not overtake a later one. */
  #visits = 0;
  /** While an address is being read, the page still shows the last one's place. */
  #reading = true;
  #isNewEntry = false;
  /** All of the place but its moment, as last written. @type {unknown[]} */
  #written = [];
  #writtenAt = 0;
  #timer = 0;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    page.addEventListener('leave', () => {
      this.#write();
      this.#visits++;
      this.#reading = false;
      this.#isNewEntry = true;
    });
    page.addEventListener('change', () => this.#write());
    page.addEventListener('frame', () => this.#follow());
  }

  /** Only the stage needs the engine, so a page of text does not wait for it. @param {URLSearchParams} address */
  async #read(address) {
    const page = this.#page;
    const source = sourceIn(address);
    if (isReading(source)) {
      try {
        await Promise.all([wordingFor(page.element), isInBook(source) && openBook()]);
      } catch (error) {
        if (error instanceof WebAssembly.CompileError) return undefined;
        throw error;
      }
    } else {
      await page.element.ready;
      if (!page.controller.engine) return undefined;
    }
    return readPlace(page.t, address).catch((/** @type {Error} */ error) => error);
  }

  /** Goes where one of the page's own links leads, and keeps the looks. @param {string} fragment */
  async follow(fragment) {
    const visit = ++this.#visits;
    const place = await this.#read(new URLSearchParams(fragment.slice(1)));
    if (visit !== this.#visits) return;
    if (place && !(place instanceof Error)) this.#page.go(place.source, place);
    else location.hash = fragment;
  }

  /** Opens the place that the address names. */
  async visit() {
    const visit = ++this.#visits;
    const page = this.#page;
    this.#reading = true;
    const place = (await this.#read(address())) ?? new Error(page.t('error.policy'));
    if (visit !== this.#visits) return;
    this.#reading = false;
    page.open(place);
    if (address().has('autoplay')) page.controller.act((player) => player.still || player.play());
  }

  #state() {
    const { player, screen } = this.#page.controller;
    return [this.#page.player?.take, player?.budget, screen.choices];
  }

  /** A moving playhead is written now and then, and anything else at once. */
  #follow() {
    const pause = this.#page.player?.playing ? PAUSE.playing : PAUSE.resting;
    const wait = this.#writtenAt + pause - performance.now();
    if (wait <= 0 || this.#state().some((part, at) => part !== this.#written[at])) return this.#write();
    if (pause === PAUSE.playing && this.#timer) return;
    // A pause must not wait out the longer interval of playing.
    clearTimeout(this.#timer);
    this.#timer = window.setTimeout(() => this.#write(), Math.min(wait, pause));
  }

  #write() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#written = this.#state();
    this.#writtenAt = performance.now();
    // An embedded page's address is its deck's, and that of a place which is not there may still be mended.
    const place = this.#reading || this.#page.embedded ? undefined : this.#page.place;
    if (!place) return;
    const looks = new URLSearchParams([...address()].filter(([name]) => LOOKS.includes(name)));
    const fragment = `#${[fragmentFor(place).slice(1), String(looks)].filter(Boolean).join('&')}`;
    if (this.#isNewEntry) setFragment('pushState', fragment);
    else if (fragment !== (location.hash || BARE)) setFragment('replaceState', fragment);
    this.#isNewEntry = false;
  }
}
