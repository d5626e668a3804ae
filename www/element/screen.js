// Draws the inside of a <wal-scope>: the stage, the caption and the controls.

import { html, nothing, render } from 'lit-html';
import { refusalOf } from '../engine/diagnostic.js';
import { createWording, explain } from '../messages/wording.js';
import { captionOf } from '../player/captions.js';
import { tellLosses } from '../player/narrator.js';
import { Replays } from '../player/replays.js';
import { tellWhy } from '../player/why.js';
import { columnsFor } from '../stage/figures/grid.js';
import { focusOn, showsFlow } from '../stage/figures/index.js';
import { drawStage, USUAL_PARTS } from '../stage/stage.js';
import { knobControls } from './controls/knobs.js';
import { question } from './controls/question.js';
import { iconButton, takeControls, transport } from './controls/transport.js';
import { Explainer } from './explainer.js';
import { Input } from './input.js';

/** @import { Pointer, Snapshot } from '#core' */
/** @import { Player, Turns } from '../player/player.js' */
/** @import { Controller } from './controller.js' */

/**
 * What a viewer has chosen to look at. With the text and the playhead, it gives the whole frame.
 * @typedef {object} Choices
 * @property {Record<string, boolean>} parts the parts of the stage that were turned on or off
 * @property {number} [selected] the commit that is marked everywhere
 * @property {string} [opened] the node that shows its whole card on a plain stage
 * @property {number} [scroll] how many columns the grid is scrolled back
 * @property {Record<string, string>} [guesses] the answer given to each step's question
 */

const WARNING_SHOWN = 6000;
/** A caption of more characters than this is set smaller. */
const LONG_CAPTION = 130;

/** @param {string} caption */
export const captionLook = (caption) => (caption.length > LONG_CAPTION ? 'long' : '');

/** The parts that a scenario shows, with those that the viewer has turned on or off. @type {(usual: string[], choices: Choices) => Set<string>} */
export const partsShown = (usual, { parts }) =>
  new Set([...usual, ...Object.keys(parts)].filter((part) => parts[part] !== false));

export class Screen {
  frame = Object.assign(document.createElement('div'), { className: 'frame', tabIndex: 0 });
  t = createWording();
  /** The stage's width over its height. */
  aspect = 1280 / 540;
  /** Its width on the screen, in pixels. */
  #width = 1280;
  /** The parts that show unless the scenario says otherwise. */
  usualParts = USUAL_PARTS;
  controls = true;
  /** It is replaced, and never changed. @type {Choices} */
  choices = { parts: {} };
  /** What the page around it points at, beside what the scenario does. @type {Pointer[]} */
  pointers = [];
  /** The only verbs that its menus offer, in a challenge. @type {string[] | undefined} */
  verbs;
  /** @type {Snapshot | undefined} */
  snapshot;
  #replays = new Replays();
  #warning = '';
  #warningTimer = 0;
  #controller;
  /** @type {unknown[] | undefined} */
  #scene;
  /** What the core said of the last snapshot, to tell whether the next is the same. @type {number[]} */
  #still = [];
  #picture = Object.assign(document.createElement('div'), { className: 'picture' });
  #explainer = new Explainer(this, this.#picture);
  #resizes = new ResizeObserver(([{ contentRect }]) => this.#resize(contentRect));

  /** @param {Controller} controller */
  constructor(controller) {
    this.#controller = controller;
    this.input = new Input(controller, this);
    this.#resizes.observe(this.#picture);
  }

  /** The story of the selected commit. */
  get why() {
    return this.#replays.why;
  }

  /** Forgets what belonged to the last scenario. */
  reset() {
    this.input.dismiss();
    this.choices = { parts: this.choices.parts };
    this.snapshot = undefined;
    this.verbs = undefined;
    this.#replays = new Replays();
    this.#warning = '';
  }

  /** @param {Partial<Choices>} changes */
  choose(changes) {
    this.choices = { ...this.choices, ...changes };
    this.#controller.redraw();
  }

  /** Turns knobs. A value that is refused shows why, and changes nothing. @param {Turns} changes */
  turn(changes) {
    const refusal = this.#controller.act((player) => refusalOf(() => player.turn(changes)));
    this.warn(refusal?.message ?? '');
  }

  /** Shows a message in the caption's place for a while. The empty text ends it. @param {string} text */
  warn(text) {
    clearTimeout(this.#warningTimer);
    if (text) this.#warningTimer = window.setTimeout(() => this.warn(''), WARNING_SHOWN);
    if (text === this.#warning) return;
    this.#warning = text;
    this.#controller.redraw();
  }

  /** The parts of the stage that show. @param {Snapshot | undefined} snapshot */
  partsOf(snapshot) {
    return partsShown(snapshot?.parts ?? this.usualParts, this.choices);
  }

  /** Whether the stage was last drawn plain, by choice or for lack of room. */
  get isPlain() {
    return this.#picture.querySelector('.stage.plain') !== null;
  }

  /** @param {{ width: number, height: number }} size */
  #resize({ width, height }) {
    // A deck enlarges its slides with a transform. It also shrinks them, but only for an overview.
    const seen = Math.round(Math.max(width, this.#picture.getBoundingClientRect().width));
    if (width === 0 || height === 0 || (Math.abs(width / height - this.aspect) < 1e-4 && seen === this.#width)) return;
    this.aspect = width / height;
    this.#width = seen;
    this.#controller.redraw();
  }

  /** Fits the stage to its room now, and not at the next frame. */
  measure() {
    const { width, height } = getComputedStyle(this.#picture);
    if (width.endsWith('px')) this.#resize({ width: Number.parseFloat(width), height: Number.parseFloat(height) });
  }

  /** @param {string} message */
  drawError(message) {
    render(html`<p class="error" role="alert">${message}</p>`, this.frame);
  }

  /** The sentence under the stage: it answers the viewer first. @type {(player: Player, snapshot: Snapshot) => string} */
  #sentence(player, snapshot) {
    const { t, why, input } = this;
    const { threatened, scene } = snapshot;
    if (threatened) return tellLosses(t, 'narrator.threat', threatened, { node: scene.nodes[input.weighed ?? 0].name });
    if (why && !this.#controller.host?.inspect) return tellWhy(t, snapshot, why);
    return captionOf(t, player, snapshot, this.controls);
  }

  /** Stays the same while only the motions of a snapshot go on. @type {(player: Player, snapshot: Snapshot, played: boolean) => object | undefined} */
  #sceneOf({ outline, sweeps }, { events, line, time, motions, moving, milestones }, played) {
    const scene = [
      events,
      line,
      time,
      motions.length,
      milestones.length,
      outline,
      this.#replays.followed,
      ...sweeps.map(({ points }) => points),
    ];
    if (moving) this.#scene = undefined;
    else if (!played || scene.some((value, at) => value !== this.#scene?.[at])) this.#scene = scene;
    return this.#scene;
  }

  /** What stands under the caption. @type {(player: Player, snapshot: Snapshot) => unknown} */
  #underCaption(player, snapshot) {
    const { t } = this;
    const controller = this.#controller;
    if (snapshot.parts?.includes('check') && !snapshot.taken_over && !controller.host?.inspect) {
      return html`<p class="aside">${t('check.elsewhere')}</p>`;
    }
    const { guesses } = this.choices;
    /** @type {(step: number, guess: string | undefined) => void} */
    const answer = (step, guess) => {
      if (guess !== undefined) this.choose({ guesses: { ...guesses, [step]: guess } });
      controller.act((player) => player.playStep(step + 1));
    };
    return question({ t, player, snapshot, guesses, answer });
  }

  /** @type {(player: Player, snapshot: Snapshot) => unknown} */
  #words(player, snapshot) {
    const { t } = this;
    const { failure } = snapshot;
    const caption = this.#sentence(player, snapshot);
    const error = this.#warning || (failure ? explain(t, failure) : '');
    const budget = failure?.cause?.key === 'budget' ? failure.cause.events : 0;
    const raise = () => this.#controller.act((player) => player.raiseBudget(budget * 10));
    const look = error ? 'unseen' : captionLook(caption);
    return html`<p class="caption ${look}" part="caption" aria-live="polite">${caption}</p>
      ${error ? html`<p class="error" role="alert">${error}</p>` : this.#underCaption(player, snapshot)}
      ${budget ? html`<button type="button" class="plain" @click=${raise}>${t('error.budget')}</button>` : nothing}`;
  }

  /** @type {(player: Player, snapshot: Snapshot) => unknown} */
  #controls(player, snapshot) {
    const { t, input } = this;
    const controller = this.#controller;
    const act = (/** @type {(player: Player) => unknown} */ change) => controller.act(change);
    return transport({
      t,
      player,
      snapshot,
      act,
      step: (forwards) => controller.step(forwards),
      before: takeControls(t, player, act),
      after: iconButton(t, 'more', () => input.openMore()),
    });
  }

  /** While the clock stands still, the last snapshot needs only its motions moved on. @type {(player: Player, played: boolean) => Snapshot} */
  #shoot({ simulation, outline, playhead }, played) {
    const [still, progress] = simulation.pulse();
    const [last, lastStill] = [this.snapshot, this.#still];
    this.#still = outline.complete ? still : [];
    if (played && last && still.every((value, at) => value === lastStill[at])) {
      const motions = last.motions.map(({ happening }, at) => ({ happening, progress: progress[at] }));
      return { ...last, playhead, motions };
    }
    const { selected, scroll = 0 } = this.choices;
    const focus = { ...focusOn(this.partsOf(undefined)), columns: columnsFor(this.aspect), scroll, selected };
    const snapshot = simulation.snapshot({ ...focus, promoting: this.input.weighed });
    snapshot.pointers.push(...this.pointers);
    return snapshot;
  }

  /** @type {(player: Player, played: boolean) => void} `played`: nothing has changed since the last drawing but the playhead */
  draw(player, played) {
    const { t, aspect, controls, input } = this;
    const { selected, opened } = this.choices;
    const snapshot = this.#shoot(player, played);
    const parts = this.partsOf(snapshot);
    this.#replays.update(player, snapshot, showsFlow(parts), played);
    // Its sentence may no longer be true of the word.
    if (snapshot.line !== this.snapshot?.line || snapshot.events !== this.snapshot.events) this.#explainer.dismiss();
    this.snapshot = snapshot;
    const setting = {
      t,
      aspect,
      width: this.#width,
      opened,
      cardsOnly: this.choices.parts.plain === false,
      selected,
      parts,
      followed: this.#replays.followed,
      sweeps: player.sweeps,
      scene: this.#sceneOf(player, snapshot, played),
    };
    const readList = player.engine.readStandbyNames;
    render(drawStage(snapshot, controls ? { ...setting, interactive: true, readList } : setting), this.#picture);
    render(
      html`${this.#picture}
        <div class="words">${this.#words(player, snapshot)}</div>
        ${knobControls(t, player.outline.knobs, (name, value) => this.turn({ [name]: value }))}
        ${controls ? this.#controls(player, snapshot) : nothing}
        ${input.popup.element}${this.#explainer.element}`,
      this.frame,
    );
  }
}
