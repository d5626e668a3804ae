// <wal-scope>. Its attributes, methods and events are public: see docs/embedding.md.

import { findLesson, PLAYGROUND } from '../content/lessons.js';
import { parsed } from '../engine/parsed.js';
import { explain } from '../messages/wording.js';
import stageStyles from '../stage/stage.css';
import { USUAL_PARTS } from '../stage/stage.js';
import themeStyles from '../stage/theme.css';
import { Controller } from './controller.js';
import controlStyles from './controls/controls.css';
import { joinDeck } from './deck.js';

/** @import { Player } from '../player/player.js' */
/** @import { Bookmark } from './controller.js' */

/** @type {WeakMap<WalScope, Controller>} */
const controllers = new WeakMap();

/** The inside of an element, for this project's own page. @param {WalScope} element */
export const controllerOf = (element) => /** @type {Controller} */ (controllers.get(element));

/** @type {CSSStyleSheet | undefined} */
let sheet;

/** Adopted, since a strict policy drops a <style>. */
export function sharedStyles() {
  if (!sheet) {
    sheet = new CSSStyleSheet();
    sheet.replaceSync(themeStyles + stageStyles + controlStyles);
  }
  return sheet;
}

/** The pause before a `loop` starts again, in milliseconds. */
const BEFORE_LOOP = 2000;

export class WalScope extends HTMLElement {
  static observedAttributes = ['lesson', 'src', 'scenario', 'step', 'controls', 'show', 'lang'];

  #controller = new Controller();
  /** The text, for when there is no player to hold it. @type {string | undefined} */
  #text;
  /** Where it stood when it was taken out of the page. @type {Bookmark | undefined} */
  #bookmark;
  #loads = 0;
  /** @type {(() => void) | undefined} */
  #leaveDeck;
  #announced = { step: -1, end: false };
  /** @type {(value?: undefined) => void} */
  #becomeReady = () => {};
  #ready = this.#notReady();
  #sightings = new IntersectionObserver((entries) => this.#sight(entries[entries.length - 1].isIntersecting));

  constructor() {
    super();
    controllers.set(this, this.#controller);
    const root = this.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [sharedStyles()];
    root.append(this.#controller.screen.frame);
    this.#controller.addEventListener('frame', () => this.#announce());
    this.#controller.addEventListener('open', () => {
      this.#announced = { step: -1, end: false };
    });
  }

  #notReady() {
    return new Promise((resolve) => {
      this.#becomeReady = resolve;
    });
  }

  async connectedCallback() {
    // A property that was set before the element was defined would hide the accessor.
    if (Object.hasOwn(this, 'scenario')) {
      this.#text = this.scenario;
      Reflect.deleteProperty(this, 'scenario');
    }
    this.#sightings.observe(this);
    await this.#controller.speak(this);
    if (!this.isConnected) return;
    if (await this.#controller.start()) await this.#load();
    else if (this.isConnected) this.#becomeReady();
  }

  disconnectedCallback() {
    this.#bookmark = this.#controller.bookmark ?? this.#bookmark;
    this.#sightings.disconnect();
    this.#leaveDeck?.();
    this.#controller.end();
  }

  /** @type {(name: string, before: string | null, value: string | null) => void} */
  attributeChangedCallback(name, before, value) {
    const { screen, engine } = this.#controller;
    screen.controls = !['none', 'false'].includes(this.getAttribute('controls') ?? '');
    screen.usualParts =
      this.getAttribute('show')
        ?.toLowerCase()
        .split(/[\s,]+/) ?? USUAL_PARTS;
    if (name === 'scenario') {
      if (value !== null && value !== this.#text) this.scenario = value;
    } else if (name === 'lesson' || name === 'src') {
      if (before === value) return;
      if (engine) this.removeAttribute('scenario');
      this.#text = this.getAttribute('scenario') ?? undefined;
      this.#bookmark = undefined;
      if (engine) this.#ready = this.#load();
    } else if (name === 'lang') {
      if (this.isConnected) this.#ready = Promise.all([this.#ready, this.#controller.speak(this)]).then(() => {});
    } else {
      this.#controller.act((player) => name === 'step' && player.showStep(Math.max(0, Number(value))));
    }
  }

  async #source() {
    const [lesson, url, { t }] = [this.getAttribute('lesson'), this.getAttribute('src'), this.#controller.screen];
    if (lesson !== null)
      return findLesson(lesson)?.text ?? Promise.reject(new Error(t('error.lesson', { name: lesson })));
    if (url !== null) {
      const failure = (/** @type {string} */ reason) => Promise.reject(new Error(t('error.src', { url, reason })));
      const response = await fetch(url).catch((error) => failure(error.message));
      return response.ok ? response.text() : failure(`HTTP ${response.status}`);
    }
    if (this.#controller.host) return undefined;
    await parsed();
    return this.querySelector('script[type="text/plain"]')?.textContent ?? PLAYGROUND;
  }

  async #load() {
    const load = ++this.#loads;
    try {
      const text = this.#text ?? (await this.#source());
      if (load === this.#loads && text !== undefined) this.#open(text);
    } catch (error) {
      if (load === this.#loads) this.#controller.fail(/** @type {Error} */ (error).message);
    }
    this.#becomeReady();
  }

  /** @param {string} text */
  #open(text) {
    const controller = this.#controller;
    const bookmark = this.#bookmark;
    this.#text = text;
    this.#bookmark = undefined;
    if (bookmark) controller.reopen(bookmark);
    else if (controller.host) controller.host.load(text);
    else controller.open(text);
    controller.act((player) => {
      const step = Number(this.getAttribute('step'));
      if (!bookmark && step > 0) player.showStep(step);
      if (this.hasAttribute('autoplay') && !player.still) player.play();
    });
    this.#leaveDeck?.();
    this.#leaveDeck = joinDeck(this, controller);
    controller.screen.measure();
  }

  /** @param {boolean} visible */
  #sight(visible) {
    this.#controller.visible = visible;
    if (visible && this.#controller.player?.busy) this.#controller.redraw();
  }

  #announce() {
    const { player, screen } = this.#controller;
    if (!player || !screen.snapshot) return;
    const [before, { step, caption }] = [this.#announced, screen.snapshot];
    const end = player.atEnd && player.playhead > 0;
    this.#announced = { step, end };
    this.#text = player.text;
    /** @type {(type: string, detail: object) => void} */
    const tell = (type, detail) =>
      queueMicrotask(() => this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true })));
    const steps = player.outline.step_count;
    if (step !== before.step) tell('step', { step, steps, caption });
    if (!end || before.end) return;
    tell('end', { step, steps });
    if (this.hasAttribute('loop') && !player.take && !player.still) {
      setTimeout(
        () => this.#controller.player === player && player.atEnd && !player.take && this.#restart(),
        BEFORE_LOOP,
      );
    }
  }

  #restart() {
    this.#controller.act((player) => {
      player.showStep(0);
      player.play();
    });
  }

  /** Resolves once the first frame is drawn, or the reason why there is none. */
  get ready() {
    return this.#ready;
  }

  /** The scenario's text, with the gestures made so far. */
  get scenario() {
    return this.#controller.player?.turnedText ?? this.#text ?? '';
  }

  set scenario(text) {
    this.#loads++;
    this.#text = String(text);
    this.#bookmark = undefined;
    // A deck prints copies of its slides, and a copy has only the attributes.
    if (this.closest('.reveal') || this.hasAttribute('scenario')) this.setAttribute('scenario', this.#text);
    if (this.#controller.engine) this.#open(this.#text);
  }

  /** Calls made before the first frame wait for it. @template Result @param {(player: Player) => Result} change */
  #whenReady(change) {
    if (this.#controller.engine && this.#text !== undefined) return this.#controller.act(change);
    this.#ready.then(() => this.#controller.act(change));
    return undefined;
  }

  play() {
    this.#whenReady((player) => player.play());
  }

  pause() {
    this.#whenReady((player) => player.stop());
  }

  /** Plays the next step. Returns `false` if there is none. */
  next() {
    return this.#whenReady((player) => player.next()) ?? false;
  }

  /** Shows the step before, at rest. Returns `false` if there is none. */
  previous() {
    return this.#whenReady((player) => player.previous()) ?? false;
  }

  /** Lands after everything at that simulated instant. @param {number} ms or ticks, in a model that counts those */
  seek(ms) {
    if (!(ms >= 0)) throw new RangeError(`seek takes a time from 0, not ${ms}`);
    this.#whenReady((player) => player.seekTime(this.#controller.screen.snapshot?.ticks ? ms : ms * 1000));
  }

  /** Adds a statement at the playhead, as a gesture does. Throws if it is refused. @param {string} statement */
  execute(statement) {
    const { screen } = this.#controller;
    const refusal = this.#whenReady((player) => {
      const refusal = player.execute(String(statement));
      if (refusal) screen.warn(refusal.message);
      else if (!player.playing) player.finish();
      return refusal;
    });
    if (refusal) throw new Error(explain(screen.t, refusal));
  }

  /** The facts behind the present frame. */
  snapshot() {
    return this.#controller.screen.snapshot;
  }
}

if (!customElements.get('wal-scope')) customElements.define('wal-scope', WalScope);
