// <wal-scope>. Its attributes, methods and events are public: see docs/embedding.md.

import { findLesson, PLAYGROUND } from '../content/lessons.js';
import stageStyles from '../stage/stage.css';
import { USUAL_PARTS } from '../stage/stage.js';
import themeStyles from '../stage/theme.css';
import { Scope } from './controller.js';
import controlStyles from './controls/controls.css';
import { joinDeck } from './deck.js';
import { explain } from './screen.js';

/** @import { Player } from '../player/player.js' */

/** @type {WeakMap<WalScope, Scope>} */
const scopes = new WeakMap();

/** The inside of an element, for this project's own page. @param {WalScope} element */
export const scopeOf = (element) => /** @type {Scope} */ (scopes.get(element));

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

const parsed = () =>
  document.readyState === 'loading'
    ? new Promise((resolve) => document.addEventListener('DOMContentLoaded', resolve, { once: true }))
    : undefined;

export class WalScope extends HTMLElement {
  static observedAttributes = ['lesson', 'src', 'step', 'controls', 'show', 'lang'];

  #scope = new Scope();
  /** The text, for when there is no player to hold it. @type {string | undefined} */
  #text;
  /** Where it stood when it was taken out of the page. @type {number | undefined} */
  #playhead;
  #loads = 0;
  /** @type {(() => void) | undefined} */
  #leaveDeck;
  #announced = { step: -1, end: false };
  /** @type {(value?: undefined) => void} */
  #becomeReady = () => {};
  #ready = this.#notReady();
  #resizes = new ResizeObserver(([{ contentRect }]) => this.#resize(contentRect));
  #sightings = new IntersectionObserver((entries) => this.#sight(entries[entries.length - 1].isIntersecting));

  constructor() {
    super();
    scopes.set(this, this.#scope);
    const root = this.attachShadow({ mode: 'open' });
    root.adoptedStyleSheets = [sharedStyles()];
    root.append(this.#scope.screen.frame);
    this.#scope.addEventListener('frame', () => this.#announce());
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
    await this.#scope.speak(this);
    if (!this.isConnected) return;
    if (await this.#scope.start()) await this.#load();
    else if (this.isConnected) this.#becomeReady();
  }

  disconnectedCallback() {
    [this.#text, this.#playhead] = [this.#scope.player?.text ?? this.#text, this.#scope.player?.playhead];
    this.#sightings.disconnect();
    this.#resizes.disconnect();
    this.#leaveDeck?.();
    this.#scope.end();
  }

  /** @type {(name: string, before: string | null, value: string | null) => void} */
  attributeChangedCallback(name, before, value) {
    const { screen, engine } = this.#scope;
    screen.controls = !['none', 'false'].includes(this.getAttribute('controls') ?? '');
    screen.usualParts =
      this.getAttribute('show')
        ?.toLowerCase()
        .split(/[\s,]+/) ?? USUAL_PARTS;
    if (name === 'lesson' || name === 'src') {
      if (before === value) return;
      [this.#text, this.#playhead] = [undefined, undefined];
      if (engine) this.#ready = this.#load();
    } else if (name === 'lang') {
      if (this.isConnected) this.#ready = Promise.all([this.#ready, this.#scope.speak(this)]).then(() => {});
    } else {
      this.#scope.act((player) => name === 'step' && player.showStep(Math.max(0, Number(value))));
    }
  }

  async #source() {
    const [lesson, url, { t }] = [this.getAttribute('lesson'), this.getAttribute('src'), this.#scope.screen];
    if (lesson !== null)
      return findLesson(lesson)?.text ?? Promise.reject(new Error(t('error.lesson', { name: lesson })));
    if (url !== null) {
      const failure = (/** @type {string} */ reason) => Promise.reject(new Error(t('error.src', { url, reason })));
      const response = await fetch(url).catch((error) => failure(error.message));
      return response.ok ? response.text() : failure(`HTTP ${response.status}`);
    }
    if (this.#scope.hosted) return undefined;
    await parsed();
    return this.querySelector('script[type="text/plain"]')?.textContent ?? PLAYGROUND;
  }

  async #load() {
    const load = ++this.#loads;
    try {
      const text = this.#text ?? (await this.#source());
      if (load === this.#loads && text !== undefined) this.#open(text);
    } catch (error) {
      if (load === this.#loads) this.#scope.fail(/** @type {Error} */ (error).message);
    }
    this.#becomeReady();
  }

  /** @param {string} text */
  #open(text) {
    const [scope, playhead] = [this.#scope, this.#playhead];
    [this.#text, this.#playhead, this.#announced] = [text, undefined, { step: -1, end: false }];
    scope.open(text);
    scope.act((player) => {
      const step = Number(this.getAttribute('step'));
      if (playhead !== undefined) player.scrub(playhead);
      else if (step > 0) player.showStep(step);
      if (this.hasAttribute('autoplay') && !player.still) player.play();
    });
    this.#leaveDeck?.();
    this.#leaveDeck = joinDeck(this, scope);
    const picture = scope.screen.frame.querySelector('.picture');
    if (!picture) return;
    this.#resize({ width: picture.clientWidth, height: picture.clientHeight });
    this.#resizes.disconnect();
    this.#resizes.observe(picture);
  }

  /** @param {{ width: number, height: number }} size */
  #resize({ width, height }) {
    const { screen } = this.#scope;
    if (width === 0 || height === 0 || Math.abs(width / height - screen.aspect) < 0.002) return;
    screen.aspect = width / height;
    this.#scope.act(() => {});
  }

  /** @param {boolean} visible */
  #sight(visible) {
    this.#scope.visible = visible;
    if (visible && this.#scope.player?.busy) this.#scope.act(() => {});
  }

  #announce() {
    const { player, screen } = this.#scope;
    if (!player || !screen.snapshot) return;
    const [before, { step, caption }] = [this.#announced, screen.snapshot];
    const end = player.atEnd && player.playhead > 0;
    [this.#announced, this.#text] = [{ step, end }, player.text];
    /** @type {(type: string, detail: object) => void} */
    const tell = (type, detail) =>
      queueMicrotask(() => this.dispatchEvent(new CustomEvent(type, { detail, bubbles: true })));
    const steps = player.outline.step_count;
    if (step !== before.step) tell('step', { step, steps, caption });
    if (!end || before.end) return;
    tell('end', { step, steps });
    if (this.hasAttribute('loop') && !player.takenOver && !player.still) {
      setTimeout(
        () => this.#scope.player === player && player.atEnd && !player.takenOver && this.#restart(),
        BEFORE_LOOP,
      );
    }
  }

  #restart() {
    this.#scope.act((player) => {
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
    return this.#text ?? '';
  }

  set scenario(text) {
    this.#loads++;
    [this.#text, this.#playhead] = [String(text), undefined];
    if (this.#scope.engine) this.#open(this.#text);
  }

  /** Calls made before the first frame wait for it. @template Result @param {(player: Player) => Result} change */
  #whenReady(change) {
    if (this.#scope.engine && this.#text !== undefined) return this.#scope.act(change);
    this.#ready.then(() => this.#scope.act(change));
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
    this.#whenReady((player) => player.seekTime(this.#scope.screen.snapshot?.ticks ? ms : ms * 1000));
  }

  /** Adds a statement at the playhead, as a gesture does. Throws if it is refused. @param {string} statement */
  execute(statement) {
    const { screen } = this.#scope;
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
    return this.#scope.screen.snapshot;
  }
}

if (!customElements.get('wal-scope')) customElements.define('wal-scope', WalScope);
