// Taking a scene elsewhere: a link, an embed, and the exports.

import { html, nothing, render } from 'lit-html';
import { refusalOf } from '../../engine/diagnostic.js';
import { explain } from '../../messages/wording.js';
import { Camera, stillsOfSteps } from '../exports/camera.js';
import { ComparisonCamera } from '../exports/comparison-camera.js';
import { Exporter } from '../exports/exporter.js';
import { animate } from '../exports/gif.js';
import { bake, bakeComparison, comparisonSnippet, embedSnippet, escapeHtml } from '../exports/html.js';
import { toPng } from '../exports/still.js';
import { isLocal, linkTo, sourceFor } from '../links.js';
import { changeCourse, courseParts } from '../saved/course.js';

/** @import { Snapshot } from '#core' */
/** @import { EnsemblePlayer } from '../../player/ensemble-player.js' */
/** @import { Player } from '../../player/player.js' */
/** @import { Source } from '../address.js' */
/** @import { AnyCamera } from '../exports/studio.js' */
/** @import { Page } from '../page.js' */
/** @import { Part } from '../saved/course.js' */

/** A browser takes seconds to lay out a field with a megabyte in it. A longer text is only copied. */
const MOST_SHOWN = 20_000;

export class SharePanel {
  element = document.createElement('div');
  /** @type {Exporter<AnyCamera>} */
  #exporter;
  /** Whether an embed starts at the present step. In a deck it then skips those before. */
  #fromHere = false;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    const cameraFor = (/** @type {AbortSignal} */ signal) =>
      new (page.comparison.player ? ComparisonCamera : Camera)(page, signal);
    this.#exporter = new Exporter(page, () => this.update(), cameraFor);
  }

  /** @type {(name: string, text: string) => unknown} */
  #copyable(name, text) {
    const { t } = this.page;
    const copy = async () => {
      const field = /** @type {HTMLTextAreaElement} */ (this.element.querySelector(`[name=${name}]`));
      const copied = await navigator.clipboard?.writeText(text).then(
        () => true,
        () => false,
      );
      // Where the clipboard is out of bounds, the text is left selected.
      if (!copied) field.value = text;
      field.select();
      this.#exporter.say(t(copied ? 'share.copied' : 'share.selected'));
    };
    const [isLong, size] = [text.length > MOST_SHOWN, t.size(text.length)];
    return html`<div class="bar"><h2 class="grow">${t(`share.${name}`)}</h2>
        <button type="button" aria-label=${t('share.copy_it', { what: t(`share.${name}`) })} @click=${copy}>${t('share.copy')}</button></div>
      <textarea name=${name} readonly rows="2" aria-label=${t(`share.${name}`)} placeholder=${isLong ? t('share.long', { size }) : nothing} .value=${isLong ? '' : text}></textarea>`;
  }

  /** @type {(player: Player, snapshot: Snapshot) => unknown} */
  #links(player, snapshot) {
    const { engine, document, controller } = this.page;
    const source = sourceFor(player.text);
    const { choices } = controller.screen;
    const step = this.#fromHere ? snapshot.step : 1;
    const { turns, turnedText } = player;
    const task = document?.exercise?.task ?? player.document;
    const isTask = refusalOf(() => engine.readTask(task)) === undefined;
    return html`${this.#copyable('link', linkTo({ source, turns, moment: player.momentOf(snapshot), budget: player.budget, choices }))}
      ${isTask ? this.#copyable('exercise', linkTo({ source: { kind: 'exercise', texts: [task] } })) : nothing}
      ${this.#embeds(embedSnippet(turnedText, sourceFor(turnedText).name, step), linkTo({ source, turns }), snapshot.step)}`;
  }

  /** @type {(snippet: string | undefined, link: string, step: number) => unknown} */
  #embeds(snippet, link, step) {
    const { t, title } = this.page;
    const frame = `${link}&embed${this.#fromHere && step > 1 ? `&step=${step}` : ''}`;
    const toggle = () => {
      this.#fromHere = !this.#fromHere;
      this.update();
    };
    return html`${snippet ? this.#copyable('embed', snippet) : nothing}
      ${this.#copyable('iframe', `<iframe src="${escapeHtml(frame)}" title="${escapeHtml(title)}" width="960" height="540"></iframe>`)}
      ${step > 1 ? html`<label><input type="checkbox" .checked=${this.#fromHere} @change=${toggle} />${t('share.from_here', { step })}</label>` : nothing}`;
  }

  /** @param {EnsemblePlayer} player */
  #comparison({ texts, take, moment, step }) {
    const { t, title, document, comparison } = this.page;
    /** @type {Source} */
    const source = take || !document ? { kind: 'compare', texts } : document.source;
    const snippet = comparisonSnippet(texts, take ? '' : comparison.meaning(t), this.#fromHere ? step : 1);
    return [
      this.#copyable('link', linkTo({ source, moment })),
      this.#embeds(snippet, linkTo({ source }), step),
      this.#exports(() => bakeComparison(title, source)),
    ];
  }

  /** @param {() => Promise<Blob>} asPage */
  #exports(asPage) {
    const { t } = this.page;
    return html`<h2>${t('export.title')}</h2>
      <div class="bar">
        ${this.#exporter.button('html', 'html', asPage)}
        ${this.#exporter.button('svg', 'svg', async (camera) => new Blob([await camera.presentFrame()], { type: 'image/svg+xml' }))}
        ${this.#exporter.button('png', 'png', async (camera) => toPng(await camera.presentFrame()))}
        ${this.#exporter.button('stills', 'zip', stillsOfSteps)}
        ${this.#exporter.button('gif', 'gif', animate)}
      </div>
      ${this.#exporter.progress}`;
  }

  /** Throws an `Error` for the viewer if a part would show only an error. */
  #bakeCourse() {
    const { t, engine } = this.page;
    const parts = courseParts();
    for (const { title, text } of parts) {
      const refusal = refusalOf(() => new engine.Simulation(text).free());
      if (refusal) throw new Error(t('course.faulty', { title, error: explain(t, refusal) }));
    }
    return bake(parts);
  }

  /** @param {Player} player */
  #course({ turnedText: text, take }) {
    const { t, title, work } = this.page;
    const course = courseParts();
    const add = () => changeCourse((parts) => [...parts, { title, text, work: take ? undefined : work?.id }]);
    const raise = (/** @type {number} */ at) =>
      changeCourse((parts) => (parts[at] ? parts.toSpliced(at - 1, 2, parts[at], parts[at - 1]) : parts));
    /** @type {(part: Part, at: number) => unknown} */
    const entry = (part, at) => html`<li>${part.title || t('page.untitled')}
      <button type="button" class="plain" ?disabled=${at === 0} aria-label=${t('course.up', part)} @click=${() => raise(at)}>↑</button>
      <button type="button" class="plain" aria-label=${t('course.remove', part)} @click=${() => changeCourse((parts) => parts.toSpliced(at, 1))}>✕</button></li>`;
    return html`<h2>${t('course.title')}</h2>
      <ol>${course.map(entry)}</ol>
      <div class="bar">
        <button type="button" @click=${add}>${t('course.add')}</button>
        ${course.length ? this.#exporter.button('course', 'html', () => this.#bakeCourse()) : nothing}
      </div>`;
  }

  /** What is shared is what the stage shows. Where that is not the script, or ends in an error, it says so first. */
  update() {
    const { t, title, error, controller, comparison } = this.page;
    const { player, screen } = controller;
    const fault = error ?? player?.outline.failure;
    const key = error ? (player ? 'share.last_good' : 'share.nothing') : 'share.fails';
    render(
      [
        fault ? html`<p class="warning" role="alert">${t(key, { error: explain(t, fault) })}</p>` : nothing,
        this.page.player && isLocal() ? html`<p class="warning">${t('share.local')}</p>` : nothing,
        comparison.player ? this.#comparison(comparison.player) : nothing,
        player && screen.snapshot
          ? [
              this.#links(player, screen.snapshot),
              this.#exports(() => bake([{ title, text: player.turnedText }])),
              this.#course(player),
            ]
          : nothing,
      ],
      this.element,
    );
  }
}
