// A comparison on the page: a column for each scenario, and one set of play controls.

import { html, nothing, render } from 'lit';
import { MOST_SCENARIOS } from '../../content/comparisons.js';
import { isDiagnostic } from '../../element/controller.js';
import { transport } from '../../element/controls/transport.js';
import { sharedStyles } from '../../element/element.js';
import { meaningOfKey } from '../../element/gestures.js';
import { explain } from '../../element/screen.js';
import { createEngine } from '../../engine/instance.js';
import { createWording } from '../../messages/wording.js';
import { Ensemble } from '../../player/ensemble.js';
import { narrate } from '../../player/narrator.js';
import { Player } from '../../player/player.js';
import { drawMiniature, miniatureColumns } from '../../stage/miniature.js';
import compareStyles from './compare.css';
import { headings, outcomeTable } from './outcomes.js';

/** @import { Snapshot } from '#core' */
/** @import { Engine } from '../../engine/instance.js' */
/** @import { Wording } from '../../messages/wording.js' */

/** After a long gap between frames, playback goes on from where it was. */
const LONGEST_FRAME = 100;
/** The font size at which one unit of a stage is one pixel. */
const USUAL_FONT = 20;
/** The least width of a column's stage, in its own units. */
const NARROWEST = 296;

class Comparison {
  frame = Object.assign(document.createElement('div'), { className: 'frame comparison' });
  /** @type {{ player: Player, ensemble: Ensemble, starts: Snapshot[] } | undefined} */
  #run;
  #size = { width: NARROWEST, height: 400 };
  #request = 0;
  /** @type {number | undefined} */
  #lastFrame;
  #opened = false;
  #ended = false;

  /** @param {Wording} t */
  constructor(t) {
    this.t = t;
  }

  /** @param {string[]} texts */
  async start(texts) {
    const { t } = this;
    if (texts.length < 2 || texts.length > MOST_SCENARIOS)
      return this.#fail(t('compare.count', { count: texts.length }));
    const engine = await createEngine();
    if (this.#ended) return;
    /** @type {InstanceType<Engine['Simulation']>[]} */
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
    class Simulation extends Ensemble {
      constructor() {
        super(members);
      }
    }
    // An ensemble has all that a player uses of a simulation, but for gestures, and there are none here.
    const player = new Player(/** @type {Engine} */ (/** @type {unknown} */ ({ Simulation })), '');
    player.still = matchMedia('(prefers-reduced-motion: reduce)').matches;
    this.#run = { player, ensemble: /** @type {Ensemble} */ (/** @type {unknown} */ (player.simulation)), starts };
    this.act(() => {});
    this.measure();
  }

  /** Lets go of the engine's instance, and with it all the runs' memory. */
  end() {
    cancelAnimationFrame(this.#request);
    [this.#run, this.#ended] = [undefined, true];
  }

  /** @param {string} message */
  #fail(message) {
    this.end();
    render(html`<p class="error" role="alert">${message}</p>`, this.frame);
  }

  measure() {
    const picture = this.frame.querySelector('.picture');
    if (!picture?.clientWidth) return;
    const font = Number.parseFloat(getComputedStyle(this.frame).fontSize);
    const scale = Math.min(font / USUAL_FONT, picture.clientWidth / NARROWEST);
    const size = { width: picture.clientWidth / scale, height: picture.clientHeight / scale };
    if (size.width === this.#size.width && size.height === this.#size.height) return;
    this.#size = size;
    this.act(() => {});
  }

  /** Changes the player, draws, and keeps frames coming while it is busy. @param {(player: Player) => unknown} change */
  act(change) {
    if (!this.#run) return;
    const { player, ensemble, starts } = this.#run;
    try {
      change(player);
      // The first step can be played only once every scenario's steps are known.
      if (!this.#opened && player.outline.complete) {
        this.#opened = true;
        player.playStep(1);
      }
      this.#draw(player, ensemble, starts);
    } catch (error) {
      if (!(error instanceof WebAssembly.RuntimeError)) throw error;
      return this.#fail(this.t('compare.trap'));
    }
    if (player.busy) this.#request ||= requestAnimationFrame((now) => this.#tick(now));
    else this.#lastFrame = undefined;
  }

  /** @param {number} now */
  #tick(now) {
    const elapsed = Math.min(now - (this.#lastFrame ?? now), LONGEST_FRAME);
    [this.#request, this.#lastFrame] = [0, now];
    this.act((player) => player.advance(elapsed));
  }

  /** @type {(player: Player, ensemble: Ensemble, starts: Snapshot[]) => void} */
  #draw(player, { members, outlines, tableStep }, starts) {
    const { t } = this;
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
        ${transport({ t, player, snapshot: { step, playhead }, act: (change) => this.act(change) })}`,
      this.frame,
    );
  }
}

/**
 * Fills `container`, a flex box, with a comparison, which has the page's clicker keys until it is disposed of.
 * @param {HTMLElement} container
 * @param {string[]} texts two to four scenarios
 * @param {Wording} t
 * @returns {{ speak: (t: Wording) => void, dispose: () => void }}
 */
export function mountComparison(container, texts, t = createWording()) {
  const comparison = new Comparison(t);
  const host = Object.assign(document.createElement('div'), { className: 'side-by-side' });
  const [root, styles] = [host.attachShadow({ mode: 'open' }), new CSSStyleSheet()];
  styles.replaceSync(compareStyles);
  root.adoptedStyleSheets = [sharedStyles(), styles];
  root.append(comparison.frame);
  container.append(host);

  const press = (/** @type {KeyboardEvent} */ event) => {
    const change = meaningOfKey(event);
    if (!change) return;
    event.preventDefault();
    comparison.act(change);
  };
  const resizes = new ResizeObserver(() => comparison.measure());
  resizes.observe(host);
  document.addEventListener('keydown', press);
  comparison.start(texts);
  return {
    speak(wording) {
      comparison.t = wording;
      comparison.act(() => {});
    },
    dispose() {
      document.removeEventListener('keydown', press);
      resizes.disconnect();
      comparison.end();
      host.remove();
    },
  };
}
