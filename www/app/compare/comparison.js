// A comparison on the page: a column for each scenario, and one set of play controls.

import { html, nothing, render } from 'lit';
import { MOST_SCENARIOS } from '../../content/comparisons.js';
import { transport } from '../../element/controls/transport.js';
import { sharedStyles } from '../../element/element.js';
import { FrameLoop, wantsNoMotion } from '../../element/frame-loop.js';
import { directionOf, isForLesson, meaningOfKey } from '../../element/keys.js';
import { isDiagnostic } from '../../engine/diagnostic.js';
import { createEngine } from '../../engine/instance.js';
import { explain } from '../../messages/wording.js';
import { Ensemble } from '../../player/ensemble.js';
import { narrate } from '../../player/narrator.js';
import { Playback } from '../../player/playback.js';
import { drawMiniature, miniatureColumns } from '../../stage/miniature.js';
import compareStyles from './compare.css';
import { headings, outcomeTable } from './outcomes.js';

/** @import { Simulation, Snapshot } from '#core' */
/** @import { Wording } from '../../messages/wording.js' */

/** The font size at which one unit of a stage is one pixel. */
const USUAL_FONT = 20;
/** The least width of a column's stage, in its own units. */
const NARROWEST = 296;
/** How long the playhead has to stand before the page is told, in milliseconds. */
const REST = 350;

/** It has the page's clicker keys until it is disposed of. */
export class Comparison {
  element = Object.assign(document.createElement('div'), { className: 'side-by-side' });
  #frame = Object.assign(document.createElement('div'), { className: 'frame comparison' });
  /** @type {{ player: Playback<Ensemble>, starts: Snapshot[] } | undefined} */
  #run;
  #size = { width: NARROWEST, height: 400 };
  #frames = new FrameLoop((elapsed) => this.#act((player) => player.advance(elapsed)));
  #resizes = new ResizeObserver(() => this.#measure());
  #life = new AbortController();
  /** Where it is to start, until it has. @type {number | undefined} */
  #opening;
  #timer = 0;
  #onRest;
  #t;

  /**
   * @param {Wording} t
   * @param {string[]} texts two to four scenarios
   * @param {number} playhead where to stand; with `NaN`, the first step plays
   * @param {(playhead: number) => void} onRest
   */
  constructor(t, texts, playhead, onRest) {
    this.#t = t;
    this.#opening = playhead;
    this.#onRest = onRest;
    const root = this.element.attachShadow({ mode: 'open' });
    const styles = new CSSStyleSheet();
    styles.replaceSync(compareStyles);
    root.adoptedStyleSheets = [sharedStyles(), styles];
    root.append(this.#frame);
    this.#resizes.observe(this.element);
    document.addEventListener('keydown', (event) => this.#press(event), { signal: this.#life.signal });
    this.#start(texts);
  }

  /** @param {Wording} t */
  speak(t) {
    this.#t = t;
    this.#act(() => {});
  }

  /** Lets go of the engine's instance, and with it all the runs' memory. */
  dispose() {
    this.#life.abort();
    this.#resizes.disconnect();
    this.#frames.stop();
    clearTimeout(this.#timer);
    this.#run = undefined;
    this.element.remove();
  }

  /** @param {string[]} texts */
  async #start(texts) {
    const t = this.#t;
    if (texts.length < 2 || texts.length > MOST_SCENARIOS)
      return this.#fail(t('compare.count', { count: texts.length }));
    const engine = await createEngine();
    if (this.#life.signal.aborted) return;
    /** @type {Simulation[]} */
    const members = [];
    for (const [index, text] of texts.entries()) {
      try {
        members.push(new engine.Simulation(text));
      } catch (error) {
        if (!isDiagnostic(error)) return this.#fail(t('compare.trap'));
        return this.#fail(t('compare.error', { number: index + 1, message: explain(t, error) }));
      }
    }
    const starts = members.map((member) => member.snapshot({}));
    this.#run = { player: Object.assign(new Playback(new Ensemble(members)), { still: wantsNoMotion() }), starts };
    this.#act(() => {});
    this.#measure();
  }

  /** @param {string} message */
  #fail(message) {
    this.#run = undefined;
    render(html`<p class="error" role="alert">${message}</p>`, this.#frame);
  }

  #measure() {
    const picture = this.#frame.querySelector('.picture');
    if (!picture?.clientWidth) return;
    const font = Number.parseFloat(getComputedStyle(this.#frame).fontSize);
    const scale = Math.min(font / USUAL_FONT, picture.clientWidth / NARROWEST);
    const size = { width: picture.clientWidth / scale, height: picture.clientHeight / scale };
    if (size.width === this.#size.width && size.height === this.#size.height) return;
    this.#size = size;
    this.#act(() => {});
  }

  /** @param {boolean} forwards */
  #step(forwards) {
    this.#act((player) => (forwards ? player.next() : player.previous()));
  }

  /** @param {KeyboardEvent} event */
  #press(event) {
    const forwards = directionOf(event);
    const change = meaningOfKey(event);
    if (!isForLesson(event) || (forwards === undefined && !change)) return;
    event.preventDefault();
    if (change) this.#act(change);
    else this.#step(forwards === true);
  }

  /** Changes the player, draws, and keeps frames coming while it is busy. @param {(player: Playback) => unknown} change */
  #act(change) {
    if (!this.#run) return;
    const { player, starts } = this.#run;
    try {
      change(player);
      // It can go anywhere only once every scenario's steps are known.
      if (this.#opening !== undefined && player.outline.complete) {
        if (this.#opening >= 0) player.scrub(this.#opening);
        else player.playStep(1);
        this.#opening = undefined;
      }
      this.#draw(player, starts);
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      return this.#fail(this.#t('compare.trap'));
    }
    this.#frames.keepGoing(player.busy);
    clearTimeout(this.#timer);
    if (!player.busy) this.#timer = window.setTimeout(() => this.#onRest(player.playhead), REST);
  }

  /** @type {(player: Playback<Ensemble>, starts: Snapshot[]) => void} */
  #draw(player, starts) {
    const t = this.#t;
    const { members, outlines, tableStep } = player.simulation;
    const { step, playhead } = player;
    const names = headings(t, starts, outlines);
    const snapshots = members.map((member) => member.snapshot({ columns: miniatureColumns(this.#size.width) }));
    const most = (/** @type {'clients' | 'nodes'} */ what) =>
      Math.max(...snapshots.map(({ scene }) => scene[what].length));
    const room = { ...this.#size, clients: most('clients'), nodes: most('nodes') };
    const columns = snapshots.map(
      (snapshot, index) => html`<section aria-label=${names[index]}>
        <h2><span>${names[index]}</span> <small>${t.duration(snapshot.time, snapshot.ticks)}</small></h2>
        <div class="picture">${drawMiniature(snapshot, t, room)}</div>
        <p class="sentence ${snapshot.failure ? 'bad' : ''}" aria-live="polite">${
          snapshot.failure
            ? explain(t, snapshot.failure)
            : t.caption(snapshot.caption ?? '') || narrate(t, snapshot, false)
        }</p>
      </section>`,
    );
    // The columns stay laid out under the table, so that their size is always known.
    render(
      html`<div class="columns ${step === tableStep ? 'covered' : ''}">${columns}</div>
        ${step === tableStep ? outcomeTable(t, names, outlines) : nothing}
        ${transport({ t, player, snapshot: { step, playhead }, act: (change) => this.#act(change), step: (forwards) => this.#step(forwards) })}`,
      this.#frame,
    );
  }
}
