// Taking a scene elsewhere: a link, an embed, and the exports.

import { html, nothing, render } from 'lit';
import { fragmentFor } from '../address.js';
import { animate } from '../exports/gif.js';
import { bake, embedSnippet, escapeHtml } from '../exports/html.js';
import { Camera, stillsOfSteps, toPng } from '../exports/still.js';
import { download, fileName } from '../files.js';
import { recall, remember } from '../storage.js';

/** @import { Part } from '../exports/html.js' */
/** @import { Workbench } from '../workbench.js' */

/** @typedef {(camera: Camera, progress: (part: number) => void, signal: AbortSignal) => Blob | Promise<Blob>} Export */

export class SharePanel {
  element = document.createElement('div');
  /** The course that is being put together. */
  #course = /** @type {Part[]} */ (recall('course') ?? []);
  /** @type {{ progress: number, abort: AbortController } | undefined} */
  #job;
  #status = '';
  /** Whether an embed starts at the present step. In a deck it then skips those before. */
  #fromHere = false;

  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
  }

  /** @param {string} status */
  #say(status) {
    this.#status = status;
    this.update();
  }

  /** @type {(name: string, text: string) => unknown} */
  #copyable(name, text) {
    const { t } = this.bench;
    const copy = async () => {
      // Where the clipboard is out of bounds, the text is left selected.
      /** @type {HTMLTextAreaElement} */ (this.element.querySelector(`[name=${name}]`)).select();
      const copied = await navigator.clipboard?.writeText(text).then(
        () => true,
        () => false,
      );
      this.#say(t(copied ? 'share.copied' : 'share.selected'));
    };
    return html`<div class="bar"><h2 class="grow">${t(`share.${name}`)}</h2>
        <button type="button" aria-label=${t('share.copy_it', { what: t(`share.${name}`) })} @click=${copy}>${t('share.copy')}</button></div>
      <textarea name=${name} readonly rows="2" aria-label=${t(`share.${name}`)} .value=${text}></textarea>`;
  }

  /** @type {(extension: string, make: Export) => Promise<void>} */
  async #export(extension, make) {
    const { scope, title, t } = this.bench;
    const job = { progress: 0, abort: new AbortController() };
    const camera = new Camera(scope);
    this.#job = job;
    this.#say('');
    try {
      const progress = (/** @type {number} */ part) => {
        job.progress = part;
        this.update();
      };
      download(`${fileName(title)}.${extension}`, await make(camera, progress, job.abort.signal));
    } catch (error) {
      this.#status = job.abort.signal.aborted ? t('export.cancelled') : /** @type {Error} */ (error).message;
    } finally {
      camera.close();
      this.#job = undefined;
      this.update();
    }
  }

  /** @param {Part[]} course */
  #setCourse(course) {
    this.#course = course;
    remember('course', course);
    this.update();
  }

  update() {
    const { t, scope, text, title, lesson } = this.bench;
    const { snapshot } = scope.screen;
    if (!snapshot) return void render(nothing, this.element);
    const page = location.href.replace(/#.*/, '');
    const step = this.#fromHere ? snapshot.step : 1;
    const frame = `${page}${fragmentFor(text, lesson)}&embed${step > 1 ? `&step=${step}` : ''}`;
    const toggle = () => {
      this.#fromHere = !this.#fromHere;
      this.update();
    };
    const [job, course] = [this.#job, this.#course];
    /** @type {(name: string, extension: string, make: Export) => unknown} */
    const button = (name, extension, make) =>
      html`<button type="button" ?disabled=${!!job} @click=${() => this.#export(extension, make)}>${t(`export.${name}`)}</button>`;
    render(
      html`${this.#copyable('link', page + fragmentFor(text, lesson, snapshot))}
        ${scope.engine?.editableLines(text).length ? this.#copyable('exercise', `${page}${fragmentFor(text, undefined)}&exercise`) : nothing}
        ${this.#copyable('embed', embedSnippet(text, lesson, step))}
        ${this.#copyable('iframe', `<iframe src="${escapeHtml(frame)}" title="${escapeHtml(title)}" width="960" height="540"></iframe>`)}
        ${snapshot.step > 1 ? html`<label><input type="checkbox" .checked=${this.#fromHere} @change=${toggle} />${t('share.from_here', snapshot)}</label>` : nothing}
        <h2>${t('export.title')}</h2>
        <div class="bar">
          ${button('html', 'html', () => bake([{ title, text }]))}
          ${button('svg', 'svg', (camera) => new Blob([camera.shoot(snapshot)], { type: 'image/svg+xml' }))}
          ${button('png', 'png', (camera) => toPng(camera.shoot(snapshot)))}
          ${button('stills', 'zip', stillsOfSteps)}
          ${button('gif', 'gif', animate)}
        </div>
        ${
          job
            ? html`<div class="bar"><progress value=${job.progress} aria-label=${t('export.progress')}></progress>
              <button type="button" @click=${() => job.abort.abort()}>${t('export.cancel')}</button></div>`
            : nothing
        }
        <p role="status" class="muted">${this.#status}</p>
        <h2>${t('course.title')}</h2>
        <ol>${course.map(
          (part, at) => html`<li>${part.title}
            <button type="button" class="plain" ?disabled=${at === 0} aria-label=${t('course.up', part)}
              @click=${() => this.#setCourse(course.toSpliced(at - 1, 2, part, course[at - 1]))}>↑</button>
            <button type="button" class="plain" aria-label=${t('course.remove', part)} @click=${() => this.#setCourse(course.toSpliced(at, 1))}>✕</button></li>`,
        )}</ol>
        <div class="bar">
          <button type="button" @click=${() => this.#setCourse([...course, { title, text }])}>${t('course.add')}</button>
          ${course.length ? button('course', 'html', () => bake(course)) : nothing}
        </div>`,
      this.element,
    );
  }
}
