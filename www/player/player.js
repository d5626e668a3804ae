// Moves a simulation's playhead: playing, stepping, seeking, gestures and their undoing.
// It knows nothing of the page. Its owner calls `advance` once a frame for as long as it is busy.

/** @import { Diagnostic, Outline, Simulation } from '#core' */
/** @import { Engine } from '../engine/instance.js' */

/** @typedef {{ text: string, playhead: number, takenOver: boolean }} Version */

/** The engine gets this many milliseconds at a time, in rounds of so many moves. */
const SLICE = 8;
const MOVES = 1000;
/** The pause that the core gives each new caption, in milliseconds. */
const LEAD_IN = 500;
const LAST_STEP = 2 ** 32 - 1;
/** The most versions that undo keeps, and the most text in all of them. */
const UNDO = { versions: 200, characters: 32e6 };

/** @type {(work: (moves: number) => boolean, slice?: number) => boolean} */
function forASlice(work, slice = SLICE) {
  const deadline = performance.now() + slice;
  while (!work(MOVES)) if (performance.now() > deadline) return false;
  return true;
}

export class Player {
  playing = false;
  speed = 1;
  /** Whether steps and gestures skip to their end, for viewers who want no motion. */
  still = false;
  /** Whether a seek has yet to reach its target. */
  seeking = false;
  /** Whether the viewer has acted, so that the clock runs on past the last line. */
  takenOver = false;
  /** The furthest playhead so far. */
  reach = 0;
  /** @type {Version[]} */
  undoable = [];
  /** @type {Version[]} */
  redoable = [];
  /** The lesson as it was when the viewer took over. @type {Version | undefined} */
  lesson;
  /** Where playing stops: at the end of a step, or at a playhead. @type {{ step: number } | { at: number } | undefined} */
  #goal;

  /**
   * Throws a `Diagnostic` if `text` cannot be parsed or set up.
   * @param {Engine} engine
   * @param {string} text
   */
  constructor(engine, text) {
    this.engine = engine;
    /** @type {Simulation} */
    this.simulation = new engine.Simulation(text);
    this.text = text;
    /** @type {Outline} */
    this.outline = this.#lookAhead();
    this.#work();
  }

  free() {
    this.simulation.free();
  }

  get playhead() {
    return this.simulation.playhead();
  }

  /** Whether `advance` has anything to do. */
  get busy() {
    return this.playing || this.seeking || !this.outline.complete;
  }

  get atEnd() {
    return this.outline.complete && this.playhead >= this.outline.length;
  }

  /** The step whose caption is up, from 1; 0 before the first. */
  get step() {
    const { playhead } = this;
    return this.outline.steps.findLastIndex(({ start }) => start <= playhead) + 1;
  }

  #lookAhead() {
    forASlice((moves) => this.simulation.lookAhead(moves), SLICE / 2);
    return this.simulation.outline();
  }

  /** @param {number} [slice] */
  #work(slice) {
    this.seeking = !forASlice((moves) => this.simulation.work(moves), slice);
    this.reach = Math.max(this.reach, this.playhead);
  }

  /** @param {number} elapsed milliseconds since the last frame */
  advance(elapsed) {
    if (!this.outline.complete) this.outline = this.#lookAhead();
    if (this.seeking) return this.#work();
    if (!this.playing) return;
    const [from, limit] = [this.playhead, this.#limit()];
    const to = Math.min(from + elapsed * this.speed, limit);
    this.simulation.seekPlayhead(to);
    this.#work();
    // An engine that cannot keep up makes playback slower, not the page.
    if (this.seeking) return this.#stopSeeking();
    const stuck = this.playhead < to - 0.01;
    if (to >= limit || stuck) this.pause();
  }

  #limit() {
    const goal = this.#goal;
    if (goal && 'at' in goal) return goal.at;
    return (goal && this.outline.steps[goal.step - 1]?.end) ?? Number.POSITIVE_INFINITY;
  }

  #stopSeeking() {
    this.simulation.stopSeeking();
    this.seeking = false;
  }

  /** A lesson plays to its end and stops there. From there, and in free play, the clock runs on. */
  play() {
    const { step_count: step } = this.outline;
    this.#goal = step > 0 && !this.takenOver && !this.atEnd ? { step } : undefined;
    this.playing = true;
  }

  /** Plays on past the last line. */
  runOn() {
    if (this.still) this.finish();
    else [this.#goal, this.playing] = [undefined, true];
  }

  pause() {
    this.playing = false;
    this.#goal = undefined;
  }

  /** Also gives up a long seek where it has got to. */
  stop() {
    this.pause();
    this.#stopSeeking();
  }

  /** @param {number} playhead */
  scrub(playhead) {
    this.pause();
    this.simulation.seekPlayhead(playhead);
    this.#work();
  }

  /** @param {number} time in the model's unit */
  seekTime(time) {
    this.#goal = undefined;
    this.simulation.seekTime(time);
    this.#work(10 * SLICE);
  }

  /** Shows a step at rest; 0 is the very start. @param {number} step */
  showStep(step) {
    this.pause();
    this.simulation.seekStepEnd(step);
    this.#work(10 * SLICE);
  }

  /** Plays one step from its start. @param {number} step */
  playStep(step) {
    const start = this.outline.steps[step - 1]?.start;
    if (this.still || start === undefined) return this.showStep(step);
    this.scrub(start);
    this.#goal = { step };
    this.playing = true;
  }

  /** Whether the present step still has something to show. */
  get midStep() {
    const { start = 0, end = Number.POSITIVE_INFINITY } = this.outline.steps[this.step - 1] ?? { end: 0 };
    return end > Math.max(this.playhead, start + LEAD_IN + 50);
  }

  /** One press of a clicker. Returns `false` if there is nothing further. */
  next() {
    const { step } = this;
    if (this.outline.step_count === 0) return this.jump(true, 'event');
    if (!this.playing && this.midStep) {
      if (this.still) this.showStep(step);
      else [this.#goal, this.playing] = [{ step }, true];
    } else if (step < this.outline.step_count) {
      this.playStep(step + 1);
    } else if (this.playing && !this.atEnd) {
      this.showStep(step);
    } else {
      return false;
    }
    return true;
  }

  /** Returns `false` if there is nothing earlier. */
  previous() {
    if (this.playhead === 0) return false;
    if (this.outline.step_count === 0) return this.jump(false, 'event');
    if (this.step <= 1 && (this.outline.steps[0]?.end ?? Number.POSITIVE_INFINITY) <= LEAD_IN + 50) return false;
    this.showStep(Math.max(this.step - 1, 0));
    return true;
  }

  /**
   * Goes to the next or previous happening of one of `kinds`, or with none to any event that shows.
   * @param {boolean} forwards
   * @param {string[]} kinds
   */
  jump(forwards, kinds) {
    if (forwards && this.#goal && 'at' in this.#goal) this.scrub(this.#goal.at);
    const at = this.simulation.landmark(forwards, kinds);
    if (at === undefined) {
      if (!forwards) this.scrub(0);
      return !forwards;
    }
    if (!forwards || this.still) {
      this.scrub(at);
    } else {
      // The way there is skipped, and the happening itself is played.
      this.scrub(Math.max(this.playhead, at - 1500));
      [this.#goal, this.playing] = [{ at }, true];
    }
    return true;
  }

  /** @returns {Version} */
  #version() {
    return { text: this.text, playhead: this.playhead, takenOver: this.takenOver };
  }

  #remember(version = this.#version()) {
    this.undoable.push(version);
    const most = Math.max(1, Math.min(UNDO.versions, UNDO.characters / version.text.length));
    this.undoable.splice(0, this.undoable.length - most);
    this.redoable = [];
  }

  /**
   * A gesture: adds statements at the playhead, and drops the later lines.
   * @param {string} statements
   * @returns {Diagnostic | undefined} why it was refused
   */
  execute(statements) {
    this.#stopSeeking();
    const before = this.#version();
    const refusal = this.simulation.execute(statements);
    if (refusal) return refusal;
    this.#remember(before);
    if (!this.takenOver && this.outline.step_count > 1) this.lesson = before;
    [this.text, this.takenOver, this.reach, this.#goal] = [this.simulation.text(), true, 0, undefined];
    this.outline = this.#lookAhead();
    this.#work();
    return undefined;
  }

  /** Plays what a gesture has started, or for a viewer who wants no motion shows how it ends. */
  playGesture() {
    if (this.still) this.finish();
    else this.play();
  }

  /** @param {number} events */
  raiseBudget(events) {
    this.simulation.setEventLimit(events);
    this.outline = this.#lookAhead();
    this.#work();
  }

  /** Goes to where the last line has run. */
  finish() {
    this.showStep(LAST_STEP);
  }

  /** Throws a `Diagnostic`, and changes nothing, if the text is bad. @param {Version} version */
  #open({ text, playhead, takenOver }) {
    const simulation = new this.engine.Simulation(text);
    this.simulation.free();
    [this.simulation, this.text, this.takenOver, this.reach] = [simulation, text, takenOver, 0];
    this.outline = this.#lookAhead();
    this.scrub(playhead);
  }

  /** Takes a new text for the same scenario, and keeps the place. @param {string} text */
  edit(text) {
    const before = this.#version();
    this.#open({ text, playhead: this.playhead, takenOver: false });
    if (this.outline.complete && this.playhead > this.outline.length) this.finish();
    this.#remember(before);
  }

  /** @type {(from: Version[], to: Version[]) => void} */
  #swap(from, to) {
    const version = from.pop();
    if (!version) return;
    to.push(this.#version());
    this.#open(version);
  }

  undo() {
    this.#swap(this.undoable, this.redoable);
  }

  redo() {
    this.#swap(this.redoable, this.undoable);
  }

  backToLesson() {
    if (!this.lesson) return;
    this.#remember();
    this.#open(this.lesson);
  }
}
