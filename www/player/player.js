// Plays one document, and the take that a viewer's gestures make of it. Nothing here changes the
// document: gestures, undo and redo only go from one take to another.

import { Playback } from './playback.js';

/** @import { Diagnostic, Simulation, Snapshot } from '#core' */
/** @import { Engine } from '../engine/instance.js' */

/**
 * The document cut at an instant, and then gestures. `left` is the playhead at which a lesson was left.
 * @typedef {{ text: string, left?: number }} Take
 */
/**
 * Where a run stands. The step and the simulated time are what a link promises. The playhead is
 * finer, but depends on pacing, so it counts only where it agrees with them.
 * @typedef {{ step?: number, time?: number, playhead?: number }} Moment
 */
/** @typedef {{ take: Take | undefined, playhead: number }} Version */

/** The most versions that undo keeps, and the most text in all of them. */
const UNDO = { versions: 200, characters: 32e6 };
/** How far past its instant a link's playhead can lie, in milliseconds. */
const PLAYHEAD_SLACK = 60_000;

/** @extends {Playback<Simulation>} */
export class Player extends Playback {
  /** @type {Take | undefined} */
  take;
  /** How many events a run may take, where the viewer has raised that. @type {number | undefined} */
  budget;
  /** @type {Version[]} */
  undoable = [];
  /** @type {Version[]} */
  redoable = [];

  /**
   * Throws a `Diagnostic` if `document` cannot be parsed or set up.
   * @param {Engine} engine
   * @param {string} document
   */
  constructor(engine, document) {
    super(new engine.Simulation(document));
    this.engine = engine;
    this.document = document;
  }

  free() {
    this.simulation.free();
  }

  /** The text on the stage. */
  get text() {
    return this.take?.text ?? this.document;
  }

  /** @override */
  play() {
    if (this.take) this.playOn();
    else super.play();
  }

  /** @param {number} time in the model's unit @param {() => void} [onArrival] */
  seekTime(time, onArrival) {
    if (this.playing) this.playOn();
    this.simulation.seekTime(time);
    this.travel(onArrival);
  }

  /** The moment of a frame. The end of a step goes by its number alone. @type {(snapshot: Snapshot) => Moment} */
  momentOf({ step, time, playhead }) {
    if (playhead === 0) return { step: 0 };
    return playhead === this.outline.steps[step - 1]?.end ? { step } : { step, time: Math.floor(time), playhead };
  }

  /** @param {Moment} moment */
  goTo({ step, time, playhead }) {
    if (time === undefined) return this.showStep(step ?? 0);
    const here = () => this.simulation.snapshot({});
    const keepToStep = () => step !== undefined && here().step > step && this.showStep(step);
    this.seekTime(time, () => {
      if (playhead === undefined || playhead > this.playhead + PLAYHEAD_SLACK) return keepToStep();
      this.simulation.seekPlayhead(playhead);
      this.travel(() => {
        const there = here();
        if (there.step !== step || Math.abs(there.time - time) > 1) this.seekTime(time, keepToStep);
      });
    });
  }

  /** @returns {Version} */
  #version() {
    return { take: this.take, playhead: this.playhead };
  }

  /** @param {Version} version */
  #remember(version) {
    this.undoable.push(version);
    const most = Math.max(1, Math.min(UNDO.versions, UNDO.characters / this.text.length));
    this.undoable.splice(0, this.undoable.length - most);
    this.redoable = [];
  }

  /** Throws a `Diagnostic`, and changes nothing, if the text is bad. @type {(text: string, playhead: number) => void} */
  #load(text, playhead) {
    const simulation = new this.engine.Simulation(text);
    if (this.budget) simulation.setEventLimit(this.budget);
    this.simulation.free();
    this.simulation = simulation;
    this.reread();
    this.scrub(playhead);
  }

  /** @param {Version} version */
  #restore({ take, playhead }) {
    if (take === this.take) return this.scrub(playhead);
    this.#load(take?.text ?? this.document, playhead);
    this.take = take;
  }

  /**
   * A gesture: adds statements at the playhead, and leaves the later lines out of the take.
   * @param {string} statements
   * @returns {Diagnostic | undefined} why it was refused
   */
  execute(statements) {
    this.stopSeeking();
    const before = this.#version();
    const refusal = this.simulation.execute(statements);
    if (refusal) return refusal;
    const isLesson = this.outline.step_count > 1;
    const left = this.take ? this.take.left : isLesson ? before.playhead : undefined;
    this.take = { text: this.simulation.text(), left };
    this.#remember(before);
    this.reread();
    return undefined;
  }

  /** Takes up a take that was made earlier. Throws a `Diagnostic` if its text is bad. @param {Take} take */
  resume(take) {
    this.#restore({ take, playhead: 0 });
    this.#remember({ take: undefined, playhead: take.left ?? 0 });
  }

  /** Goes back to the document. Undo brings the take back. */
  dropTake() {
    if (this.take) this.#showDocument(this.document);
  }

  /** Takes a new text for the document. Throws a `Diagnostic`, and changes nothing, if it is bad. @param {string} text */
  setDocument(text) {
    if (text !== this.document) this.#showDocument(text);
  }

  /** @param {string} text */
  #showDocument(text) {
    const before = this.#version();
    this.#load(text, before.take?.left ?? before.playhead);
    this.document = text;
    this.take = undefined;
    if (before.take) this.#remember(before);
    if (this.outline.complete && this.playhead > this.outline.length) this.finish();
  }

  /** Goes back to where the viewer left a lesson, if they did. */
  backToLesson() {
    if (this.take?.left !== undefined) this.dropTake();
  }

  /** Goes to a playhead, so that undo comes back from it. @param {number} playhead */
  visit(playhead) {
    this.#remember(this.#version());
    this.scrub(playhead);
  }

  /** @param {number} events */
  raiseBudget(events) {
    this.budget = events;
    this.simulation.setEventLimit(events);
    this.reread();
  }

  /** @type {(from: Version[], to: Version[]) => void} */
  #swap(from, to) {
    const version = from.pop();
    if (!version) return;
    to.push(this.#version());
    this.#restore(version);
  }

  undo() {
    this.#swap(this.undoable, this.redoable);
  }

  redo() {
    this.#swap(this.redoable, this.undoable);
  }
}
