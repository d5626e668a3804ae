// The scenario's text, beside the stage.

import { html, nothing, render } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import { extras } from '../../content/extras.js';
import { explain } from '../../messages/wording.js';
import { insert, keepTake, takeOnlyAdds } from '../authoring.js';
import { saveScenario } from '../files.js';

/** @import { Player } from '../../player/player.js' */
/** @import { Page } from '../page.js' */
/** @import { Editor } from './editor.js' */

/** Properties that are too long to list, or need an argument that only the author knows. */
const UNLISTED = /^log$|^error$| (?!STANDBY|KEY)/;

const linesOf = (/** @type {string} */ text) => text.split(/\r\n?|\n/);

/** How many lines two texts begin with alike. @type {(a: string, b: string) => number} */
function sharedLines(a, b) {
  const others = linesOf(b);
  const lines = linesOf(a);
  const first = lines.findIndex((line, at) => line !== others[at]);
  return first < 0 ? lines.length : first;
}

export class ScriptPanel {
  element = Object.assign(document.createElement('div'), { className: 'script' });
  /** @type {Editor | undefined} */
  #editor;

  /**
   * @param {Page} page
   * @param {(files: Iterable<File>) => void} openFiles
   */
  constructor(page, openFiles) {
    this.page = page;
    this.openFiles = openFiles;
  }

  #pickFiles() {
    const input = Object.assign(document.createElement('input'), { type: 'file', multiple: true });
    input.addEventListener('change', () => this.openFiles(input.files ?? []));
    input.click();
  }

  /** @param {SubmitEvent} event */
  #insertCaption(event) {
    event.preventDefault();
    const form = /** @type {HTMLFormElement} */ (event.target);
    insert(this.page, `say ${this.page.engine.quote(String(new FormData(form).get('caption')))}`);
    form.reset();
  }

  /** Each property of the subject at the playhead, as the `expect` that would hold there. @param {string} subject */
  #values(subject) {
    const { player, engine } = this.page.controller;
    if (!player || !engine || player.playing) return [];
    const { scene, model } = player.simulation.snapshot({ rows: true });
    const node = scene.nodes.find(({ name }) => name === subject);
    const party = node ? 'node' : subject === 'cluster' ? 'cluster' : 'client';
    const keys = [...new Set(scene.nodes.flatMap(({ rows }) => rows?.shown.map(({ key }) => engine.quote(key)) ?? []))];
    const standbys = scene.links.filter(({ from }) => scene.nodes[from] === node).map(({ to }) => scene.nodes[to].name);
    const properties = engine.vocabularies().find((vocabulary) => vocabulary.model === model)?.properties ?? [];
    const queries = properties.flatMap(([of, usage]) => {
      const [name, argument] = usage.split(' ');
      if (of !== party || UNLISTED.test(usage)) return [];
      return argument ? (argument === 'KEY' ? keys : standbys).map((filler) => `${name} ${filler}`) : [name];
    });
    return queries.flatMap((query) => {
      const value = player.simulation.property(`${subject} ${query}`);
      return value === undefined ? [] : `${query} = ${value}`;
    });
  }

  /** @param {string | undefined} subject */
  #list(subject) {
    if (subject === this.page.options.values) return;
    this.page.controller.act((player) => subject && player.pause());
    this.page.setOptions({ values: subject });
  }

  #valueList() {
    const { page } = this;
    const { t, options } = page;
    const scene = page.controller.screen.snapshot?.scene;
    const named = [...(scene?.clients.filter(({ load }) => !load) ?? []), ...(scene?.nodes ?? [])];
    const subjects = [...named.map(({ name }) => name), 'cluster'];
    const subject = options.values && (subjects.find((name) => name === options.values) ?? subjects[0]);
    const toggle = (/** @type {ToggleEvent} */ event) =>
      this.#list(event.newState === 'open' ? (page.options.values ?? subjects[0]) : undefined);
    const choose = (/** @type {Event} */ event) => this.#list(/** @type {HTMLSelectElement} */ (event.target).value);
    return html`<details ?open=${Boolean(subject)} @toggle=${toggle}>
      <summary>${t('script.values')}</summary>
      ${
        subject
          ? html`<div class="bar values">
            <select aria-label=${t('script.subject')} @change=${choose}>
              ${subjects.map((name) => html`<option .selected=${live(name === subject)}>${name}</option>`)}
            </select>
            ${this.#values(subject).map((value) => html`<button type="button" class="mono" ?disabled=${!!page.error} @click=${() => insert(page, `expect ${subject} ${value}`)}>${value}</button>`)}
          </div>`
          : nothing
      }
    </details>`;
  }

  /** The gestures on the stage, which are no part of the document until they are kept. @type {(player: Player, shared: number) => unknown} */
  #take(player, shared) {
    const { page } = this;
    const { t } = page;
    return html`<section class="take" aria-label=${t('take.title')}>
      <p><strong>${t('take.title')}</strong> <span class="muted">${t('take.apart', { line: shared })}</span></p>
      <pre class="mono" tabindex="0"><span>${linesOf(player.text).slice(shared).join('\n').trim()}</span></pre>
      <div class="bar">
        ${takeOnlyAdds(page) ? html`<button type="button" @click=${() => keepTake(page, false)}>${t('take.add')}</button>` : nothing}
        <button type="button" @click=${() => keepTake(page, true)}>${t('take.keep')}</button>
        <button type="button" @click=${() => page.controller.act((player) => player.dropTake())}>${t('take.drop')}</button>
      </div>
    </section>`;
  }

  /** CodeMirror is set up only when it is first needed, which spares the first frame. */
  async #makeEditor() {
    const { page } = this;
    const { editor } = await extras();
    this.#editor ??= new (editor().Editor)({
      name: page.t('script.name'),
      vocabularies: () => page.engine.vocabularies(),
      onEdit: (text) => page.edit(text),
      onLeave: () => page.isTyping && page.restage(),
    });
    this.update();
  }

  update() {
    if (!this.#editor) return void this.#makeEditor();
    const { page } = this;
    const { t, controller } = page;
    const { player, screen } = controller;
    const text = page.document?.text ?? '';
    // Every expect has its result here, so the run has to be looked through to its end.
    if (player?.foresee()) queueMicrotask(() => controller.redraw());
    // A run's results belong at these lines only if it is a run of this very text.
    const outline = player?.text === text ? player.outline : undefined;
    const error = page.error ?? outline?.failure;
    const checks = outline?.checks ?? [];
    const passed = checks.filter(({ ok }) => ok).length;
    const shared = outline ? Number.POSITIVE_INFINITY : sharedLines(text, player?.text ?? '');
    const line = screen.snapshot?.line ?? 0;
    render(
      html`<div class="bar">
          <button type="button" @click=${() => this.#pickFiles()}>${t('script.open')}</button>
          <button type="button" @click=${() => saveScenario(page.title, text)}>${t('script.save')}</button>
        </div>
        ${this.#editor.element}
        <p role="status" class=${error || passed < checks.length ? 'bad' : 'ok'}>
          ${error ? explain(t, error) : checks.length ? t('script.checks', { passed, count: checks.length }) : ''}
          ${page.error && player ? html`<span class="muted">${t('script.last_good')}</span>` : nothing}
        </p>
        ${player?.take ? this.#take(player, shared) : nothing}
        <form class="bar" @submit=${(/** @type {SubmitEvent} */ event) => this.#insertCaption(event)}>
          <input class="grow" name="caption" required autocomplete="off" aria-label=${t('script.caption')} placeholder=${t('script.caption')}
            @focus=${() => controller.act((player) => player.pause())} />
          <button ?disabled=${!!page.error}>${t('script.insert')}</button>
        </form>
        <p><a href="#your-cluster">${t('import.title')}</a></p>
        ${this.#valueList()}`,
      this.element,
    );
    this.#editor.show(text, page.opened);
    // While the stage waits for a pause in typing, the marks move along with the text.
    if (!page.isTyping) this.#editor.mark({ error, checks, line: line <= shared ? line : 0 });
  }
}
