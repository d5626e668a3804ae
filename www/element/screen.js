// What is inside a <wal-scope>: the stage, the caption and the controls, for one player.

import { html, nothing, render } from 'lit';
import { narrate, tellLosses } from '../player/narrator.js';
import { isStory, retell } from '../player/story.js';
import { tellWhy } from '../player/why.js';
import { columnsFor } from '../stage/grid.js';
import { drawStage, USUAL_PARTS } from '../stage/stage.js';
import { moreMenu } from './controls/more.js';
import { Popup } from './controls/popup.js';
import { question } from './controls/question.js';
import { transport } from './controls/transport.js';
import { isComposing, isTyping, meaningOfKey, meaningOfPress } from './gestures.js';

/** @import { Diagnostic, Snapshot, Why } from '#core' */
/** @import { MenuContext } from './controls/menus.js' */
/** @import { Player } from '../player/player.js' */
/** @import { Wording } from '../messages/wording.js' */

/**
 * @typedef {object} Owner
 * @property {(change: (player: Player) => unknown) => unknown} act changes the player, and draws
 * @property {(event: KeyboardEvent) => void} passOn a key that the lesson has no use for
 */

const REFUSAL_SHOWN = 6000;
const WHY_INTERVAL = 500;
const DECK_KEYS = /^(Page|Arrow|Home|End| $)/;

/** @type {(t: Wording, diagnostic: Diagnostic) => string} */
export const explain = (t, { span, message }) => t('error.at', { ...span, message });

export class Screen {
  frame = Object.assign(document.createElement('div'), { className: 'frame', tabIndex: 0 });
  /** The stage's width over its height. */
  aspect = 1280 / 540;
  /** The parts that show unless the scenario says otherwise. */
  usualParts = USUAL_PARTS;
  controls = true;
  /** Whether a deck walks the steps, so that the keys for that are its own. */
  inDeck = false;
  /** The commit that is marked everywhere. @type {number | undefined} */
  selected;
  /** Set by a page that has somewhere to show a node's views. @type {((node: number) => void) | undefined} */
  inspect;
  /** Gives a caption in the viewer's language. @type {(caption: string) => string} */
  translate = (caption) => (isStory(this.#player?.outline.title) ? retell(this.t, caption) : this.t.caption(caption));
  /** @type {Snapshot | undefined} */
  snapshot;
  /** The story of the selected commit. @type {Why | undefined} */
  why;
  #whyAsked = { about: '', at: 0 };
  /** @type {Player | undefined} */
  #player;
  /** The viewer's own choice of parts. @type {Map<string, boolean>} */
  #toggled = new Map();
  /** @type {Map<number, string>} */
  #guesses = new Map();
  /** The node whose promotion is being weighed. @type {number | undefined} */
  #promoting;
  /** How many columns the grid is scrolled back. */
  #scroll = 0;
  #warning = { text: '', until: 0 };
  #owner;
  #popup = new Popup(() => this.#afterMenu());
  #resume = false;
  /** @type {unknown[] | undefined} */
  #scene;

  /**
   * @param {Owner} owner
   * @param {Wording} t
   */
  constructor(owner, t) {
    this.#owner = owner;
    this.t = t;
    this.frame.addEventListener('click', (event) => this.#press(event, false));
    this.frame.addEventListener('contextmenu', (event) => this.#press(event, true));
    this.frame.addEventListener('keydown', (event) => this.handleKey(event));
    this.frame.addEventListener('wheel', (event) => this.#wheel(event), { passive: false });
  }

  /** Forgets what belonged to the last scenario. */
  reset() {
    this.#resume = false;
    this.#popup.close(false);
    this.#guesses.clear();
    [this.selected, this.snapshot, this.#scroll, this.#warning.until] = [undefined, undefined, 0, 0];
  }

  /** Shows a message in the caption's place for a while. @param {string} text */
  warn(text) {
    this.#warning = { text, until: performance.now() + REFUSAL_SHOWN };
    setTimeout(() => this.#redraw(), REFUSAL_SHOWN + 50);
  }

  #redraw() {
    this.#owner.act(() => {});
  }

  /** The parts of the stage that show. @param {Snapshot | undefined} snapshot */
  partsOf(snapshot) {
    const parts = new Set(snapshot?.parts ?? this.usualParts);
    for (const [part, shown] of this.#toggled) shown ? parts.add(part) : parts.delete(part);
    return parts;
  }

  /** @param {string} message */
  drawError(message) {
    this.#player = undefined;
    render(html`<p class="error" role="alert">${message}</p>`, this.frame);
  }

  /** The scenario's own sentence, or else the narrator's. @type {(snapshot: Snapshot, interactive: boolean) => string} */
  captionOf(snapshot, interactive) {
    return snapshot.caption ? this.translate(snapshot.caption) : narrate(this.t, snapshot, interactive);
  }

  /** The sentence under the stage: it answers the viewer first. @param {Snapshot} snapshot */
  #sentence(snapshot) {
    const { threatened, scene } = snapshot;
    if (threatened)
      return tellLosses(this.t, 'narrator.threat', threatened, { node: scene.nodes[this.#promoting ?? 0].name });
    return this.why && !this.inspect ? tellWhy(this.t, snapshot, this.why) : this.captionOf(snapshot, this.controls);
  }

  /** The answer takes a replay, so while the run plays it is not asked for every frame. @type {(player: Player, snapshot: Snapshot) => void} */
  #askWhy(player, { entry, playhead }) {
    const [about, now] = [`${entry?.chip.number} ${player.playing ? entry?.fate : playhead}`, performance.now()];
    if (about === this.#whyAsked.about && !(player.playing && now > this.#whyAsked.at + WHY_INTERVAL)) return;
    this.#whyAsked = { about, at: now };
    this.why = entry && player.simulation.why(entry.chip.number);
  }

  /** Stays the same while only the motions of a snapshot go on. @type {(snapshot: Snapshot) => unknown} */
  #sceneOf({ events, line, time, motions, moving }) {
    const scene = [events, line, time, motions.length];
    if (moving || scene.some((value, at) => value !== this.#scene?.[at])) this.#scene = moving ? undefined : scene;
    return this.#scene;
  }

  /** `played` says that nothing has changed since the last drawing but the playhead. @param {Player} player */
  draw(player, played = false) {
    const { t, aspect, selected, controls } = this;
    if (!played) this.#scene = undefined;
    const [promoting, scroll] = [this.#promoting, this.#scroll];
    const rows = this.#toggled.get('rows') ?? this.usualParts.includes('rows');
    const snapshot = player.simulation.snapshot({ rows, columns: columnsFor(aspect), scroll, selected, promoting });
    [this.#player, this.snapshot] = [player, snapshot];
    const act = this.#owner.act;
    this.#askWhy(player, snapshot);
    const caption = this.#sentence(snapshot);
    const warning = performance.now() < this.#warning.until ? this.#warning.text : '';
    const error = warning || (snapshot.failure ? explain(t, snapshot.failure) : '');
    const budget = Number(/budget of (\d+) events/.exec(snapshot.failure?.message ?? '')?.[1]);
    const openMore = (/** @type {Event} */ event) => this.#openMore(/** @type {HTMLElement} */ (event.currentTarget));
    render(
      html`<div class="picture">${drawStage(snapshot, { t, aspect, selected, parts: this.partsOf(snapshot), interactive: controls, scene: this.#sceneOf(snapshot) })}</div>
        <div class="words">
          <p class="caption ${error ? 'unseen' : ''}" part="caption" aria-live="polite">${caption}</p>
          ${error ? html`<p class="error" role="alert">${error}</p>` : question({ t, player, guesses: this.#guesses, act })}
          ${budget ? html`<button type="button" class="plain" @click=${() => act((p) => p.raiseBudget(budget * 10))}>${t('error.budget')}</button>` : nothing}
        </div>
        ${controls ? transport({ t, player, snapshot, act, openMore }) : nothing}
        ${this.#popup.element}`,
      this.frame,
    );
  }

  /** A gesture. It is played at once; a refused one shows why and changes nothing. @param {string} statements */
  run(statements) {
    this.#owner.act((player) => {
      const refusal = player.execute(player.simulation.withSettle(statements));
      if (refusal) return this.#popup.isOpen ? this.#popup.refuse(refusal.message) : this.warn(refusal.message);
      [this.#scroll, this.#warning.until, this.#resume] = [0, 0, false];
      this.#popup.close();
      player.playGesture();
    });
  }

  /** @returns {MenuContext | undefined} */
  #menuContext() {
    const [player, { t, snapshot, inspect }] = [this.#player, this];
    if (!player || !snapshot) return undefined;
    // The clock stands while a menu is open, so that what it offers stays true.
    this.#resume ||= player.playing;
    this.#owner.act((p) => p.pause());
    return {
      t,
      player,
      snapshot,
      run: (statements) => this.run(statements),
      weigh: (node) => {
        this.#promoting = node;
        this.#redraw();
      },
      inspect:
        inspect &&
        ((node) => {
          this.#popup.close();
          inspect(node);
        }),
    };
  }

  #afterMenu() {
    const resume = this.#resume;
    [this.#promoting, this.#resume] = [undefined, false];
    queueMicrotask(() => this.#owner.act((player) => resume && player.play()));
  }

  /** @param {HTMLElement} opener */
  #openMore(opener) {
    const context = this.#menuContext();
    if (!context) return;
    const togglePart = (/** @type {string} */ part) => {
      this.#toggled.set(part, !this.partsOf(this.snapshot).has(part));
      this.#redraw();
    };
    const act = (/** @type {(player: Player) => unknown} */ change) => {
      this.#resume = false;
      this.#owner.act(change);
    };
    this.#popup.open(this.t, moreMenu({ ...context, parts: this.partsOf(this.snapshot), togglePart, act }), opener);
  }

  /** @type {(event: Event, wantsMenu: boolean) => void} */
  #press(event, wantsMenu) {
    const target = /** @type {Element} */ (event.composedPath()[0]);
    if (!target.closest('.picture, .words') || !this.snapshot || !this.controls) return;
    const wasOpen = this.#popup.isOpen;
    this.#popup.close(false);
    const pressed = /** @type {SVGElement | null} */ (target.closest('[data-action], [data-commit]'));
    const { action, id, commit } = pressed?.dataset ?? {};
    if (!pressed || !action) {
      if (wantsMenu || (wasOpen && !commit)) return;
      this.selected = commit && Number(commit) !== this.selected ? Number(commit) : undefined;
      return this.#redraw();
    }
    event.preventDefault();
    const meaning = meaningOfPress(this.snapshot, action, Number(id), wantsMenu);
    if (typeof meaning === 'string') return wantsMenu ? undefined : this.run(meaning);
    const context = this.#menuContext();
    if (context) this.#popup.open(this.t, meaning(context, Number(id)), pressed);
  }

  /** Over the log grid, the wheel goes back through the history. @param {WheelEvent} event */
  #wheel(event) {
    const hidden = (this.snapshot?.arrangement.columns ?? 0) - columnsFor(this.aspect);
    if (hidden <= 0 || !(/** @type {Element} */ (event.target).closest('.grid'))) return;
    event.preventDefault();
    this.#scrollGrid(-Math.sign(event.deltaX || event.deltaY));
  }

  /** @param {number} columns */
  #scrollGrid(columns) {
    const hidden = (this.snapshot?.arrangement.columns ?? 0) - columnsFor(this.aspect);
    this.#scroll = Math.max(0, Math.min(this.#scroll + columns, hidden));
    this.#redraw();
  }

  /** Keys that are used go no further, or a deck would act on them too. @param {KeyboardEvent} event */
  handleKey(event) {
    const target = /** @type {Element} */ (event.composedPath()[0]);
    const plain = !(event.ctrlKey || event.metaKey || event.altKey || isTyping(event));
    if (event.key === 'Escape' && this.#popup.isOpen && !isComposing(event)) {
      this.#popup.close();
    } else if (this.#popup.isOpen && !event.key.startsWith('Page')) {
      return event.stopPropagation();
    } else if (plain && (event.key === 'Enter' || event.key === ' ') && target.matches('[data-action]')) {
      this.#press(event, event.shiftKey);
    } else if (plain && (event.key === '[' || event.key === ']')) {
      this.#scrollGrid(event.key === '[' ? 1 : -1);
    } else if (plain && event.key === ':' && this.controls) {
      this.#openMore(/** @type {HTMLElement} */ (this.frame.querySelector('.transport > :last-child')));
    } else {
      this.#resume = false;
      this.#popup.close();
      const change = this.inDeck && DECK_KEYS.test(event.key) ? undefined : meaningOfKey(event);
      if (!change && event.key === ' ' && target.matches('button, select')) return event.stopPropagation();
      if (!change || this.#owner.act(change) === false) return this.#owner.passOn(event);
    }
    event.preventDefault();
    event.stopPropagation();
  }
}
