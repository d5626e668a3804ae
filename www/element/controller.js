// One running scenario on one screen: loading, the frame loop, and recovery from a trap.
// <wal-scope> is the public face of this; the page's panels reach it through `scopeOf`.

import { createEngine } from '../engine/instance.js';
import { wordingFor } from '../messages/languages.js';
import { createWording } from '../messages/wording.js';
import { Player } from '../player/player.js';
import { explain, Screen } from './screen.js';

/** @import { Diagnostic } from '#core' */
/** @import { Engine } from '../engine/instance.js' */

/** After a long gap between frames, playback goes on from where it was. */
const LONGEST_FRAME = 100;

/**
 * @param {unknown} error
 * @returns {error is Diagnostic}
 */
export const isDiagnostic = (error) => typeof error === 'object' && error !== null && 'span' in error;

/** It dispatches `frame` after each drawing, `language` when that is settled, and `key` for a key that it has no use for. */
export class Scope extends EventTarget {
  /** @type {Player | undefined} */
  player;
  /** @type {Engine | undefined} */
  engine;
  /** Whether it is on screen. Off screen it uses no frames. */
  visible = true;
  /** Whether a deck has said that its slide is not the present one. */
  offSlide = false;
  /** Whether its page chooses the scenario, so that there is no need for a default. */
  hosted = false;
  /** Why the last text could not be opened. @type {Diagnostic | undefined} */
  error;
  screen = new Screen(
    {
      act: (change) => this.act(change),
      passOn: (event) => this.dispatchEvent(new CustomEvent('key', { detail: event })),
    },
    createWording(),
  );
  #frame = 0;
  /** @type {number | undefined} */
  #lastFrame;
  /** Counts starts and ends, so that a slow start does not outlive a later end. */
  #life = 0;
  #languages = 0;

  /** Takes up the language that `element` asks for. @param {Element} element */
  async speak(element) {
    const asked = ++this.#languages;
    const t = await wordingFor(element);
    if (asked !== this.#languages) return;
    [this.screen.t, this.screen.frame.lang] = [t, t.language];
    this.act(() => {});
    this.dispatchEvent(new Event('language'));
  }

  /** Returns `false` if it cannot start, and shows why. */
  async start() {
    const life = ++this.#life;
    try {
      const engine = await createEngine();
      if (life === this.#life) this.engine = engine;
    } catch (error) {
      if (!(error instanceof WebAssembly.CompileError)) throw error;
      this.screen.drawError(this.screen.t('error.policy'));
    }
    return this.engine !== undefined;
  }

  /** Lets go of the instance, and with it all the run's memory. */
  end() {
    this.#life++;
    cancelAnimationFrame(this.#frame);
    [this.#frame, this.#lastFrame, this.player, this.engine] = [0, undefined, undefined, undefined];
  }

  /** Shows `text` from its start, or why it cannot be run. @param {string} text */
  open(text) {
    const speed = this.player?.speed ?? 1;
    this.player?.free();
    [this.player, this.error] = [undefined, undefined];
    this.screen.reset();
    if (!this.engine) return;
    try {
      this.player = Object.assign(new Player(this.engine, text), { speed });
      this.player.still = matchMedia('(prefers-reduced-motion: reduce)').matches;
    } catch (error) {
      this.error = isDiagnostic(error) ? error : undefined;
      if (this.error) return this.fail(explain(this.screen.t, this.error));
      this.fail(this.screen.t('error.trap'));
      this.end();
      this.start();
    }
  }

  /** @param {string} message */
  fail(message) {
    this.player = undefined;
    this.screen.drawError(message);
    this.dispatchEvent(new Event('frame'));
  }

  /**
   * Changes the player, draws the result, and keeps frames coming for as long as it is busy.
   * @template Result
   * @param {(player: Player) => Result} change
   * @param {boolean} played whether it only moves the playhead on
   * @returns {Result | undefined}
   */
  act(change, played = false) {
    const { player } = this;
    if (!player) return undefined;
    try {
      const result = change(player);
      this.screen.draw(player, played);
      this.dispatchEvent(new Event('frame'));
      if (player.busy && this.visible && !this.offSlide)
        this.#frame ||= requestAnimationFrame((now) => this.#tick(now));
      else this.#lastFrame = undefined;
      return result;
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      this.#recover(player.text, this.screen.snapshot?.playhead ?? 0);
      return undefined;
    }
  }

  /** @param {number} now */
  #tick(now) {
    const elapsed = Math.min(now - (this.#lastFrame ?? now), LONGEST_FRAME);
    [this.#frame, this.#lastFrame] = [0, now];
    this.act((player) => player.advance(elapsed), true);
  }

  /** A trapped instance cannot be trusted. A new one takes up the text at the last frame drawn. @type {(text: string, playhead: number) => Promise<void>} */
  async #recover(text, playhead) {
    this.end();
    if (!(await this.start())) return;
    this.open(text);
    this.screen.warn(this.screen.t('error.trap'));
    // A second trap finds no frame drawn and goes back to the start; a third is left standing.
    if (playhead > 0) this.act((player) => player.scrub(playhead));
    else if (this.player) this.fail(this.screen.t('error.trap'));
  }
}
