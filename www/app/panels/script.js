// The scenario's text, beside the stage.

import { html, nothing, render } from 'lit';
import { explain } from '../../element/screen.js';
import { download, fileName } from '../files.js';
import { Editor } from './editor.js';

/** @import { Workbench } from '../workbench.js' */

/** Properties that are too long to list, or need an argument that only the author knows. */
const UNLISTED = /^log$|^error$| (?!STANDBY|KEY)/;
const CONFIGURATIONS = ['postgresql.conf', 'postgresql.auto.conf'];

export class ScriptPanel {
  element = Object.assign(document.createElement('div'), { className: 'script' });
  /** @type {Editor | undefined} */
  #editor;
  /** Whose values are listed; none while the list is closed. @type {string | undefined} */
  #subject;
  #importError = '';

  /**
   * @param {Workbench} bench
   * @param {(files: Iterable<File>) => void} openFiles
   */
  constructor(bench, openFiles) {
    this.bench = bench;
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
    this.bench.insert(`say ${this.bench.scope.engine?.quote(String(new FormData(form).get('caption')))}`);
    form.reset();
  }

  /** @param {SubmitEvent} event */
  #import(event) {
    event.preventDefault();
    const pasted = new FormData(/** @type {HTMLFormElement} */ (event.target));
    try {
      this.#importError = '';
      this.bench.importConfiguration(CONFIGURATIONS.map((name) => ({ name, text: String(pasted.get(name)) })));
    } catch (error) {
      this.#importError = /** @type {Error} */ (error).message;
    }
    this.update();
  }

  /** Each property of the subject at the playhead, as the `expect` that would hold there. */
  #values() {
    const { player, engine } = this.bench.scope;
    const subject = this.#subject;
    if (!player || !engine || !subject || player.playing) return [];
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
    this.#subject = subject;
    this.bench.scope.act((player) => subject && player.pause());
    this.update();
  }

  update() {
    const { bench } = this;
    const { t, scope } = bench;
    this.#editor ??= new Editor(
      t('script.name'),
      () => scope.engine?.vocabularies() ?? [],
      (text) => bench.edit(text),
    );
    const outline = bench.error ? undefined : scope.player?.outline;
    const [error, checks] = [bench.error ?? outline?.failure, outline?.checks ?? []];
    const passed = checks.filter(({ ok }) => ok).length;
    const scene = scope.screen.snapshot?.scene;
    const named = [...(scene?.clients.filter(({ load }) => !load) ?? []), ...(scene?.nodes ?? [])];
    const subjects = [...named.map(({ name }) => name), 'cluster'];
    const save = () => download(`${fileName(bench.title)}.scenario`, new Blob([bench.text], { type: 'text/plain' }));
    render(
      html`<div class="bar">
          <button type="button" @click=${() => this.#pickFiles()}>${t('script.open')}</button>
          <button type="button" @click=${save}>${t('script.save')}</button>
        </div>
        ${this.#editor.element}
        <p role="status" class=${error || passed < checks.length ? 'bad' : 'ok'}>
          ${error ? explain(t, error) : checks.length ? t('script.checks', { passed, count: checks.length }) : ''}
        </p>
        <form class="bar" @submit=${(/** @type {SubmitEvent} */ event) => this.#insertCaption(event)}>
          <input class="grow" name="caption" required autocomplete="off" aria-label=${t('script.caption')} placeholder=${t('script.caption')}
            @focus=${() => scope.act((player) => player.pause())} />
          <button ?disabled=${!!bench.error}>${t('script.insert')}</button>
        </form>
        <details>
          <summary>${t('import.title')}</summary>
          <form @submit=${(/** @type {SubmitEvent} */ event) => this.#import(event)}>
            ${CONFIGURATIONS.map((name) => html`<textarea name=${name} rows="2" aria-label=${name} placeholder=${name} spellcheck="false"></textarea>`)}
            <button>${t('import.run')}</button> <span class="bad" role="alert">${this.#importError}</span>
          </form>
        </details>
        <details @toggle=${(/** @type {ToggleEvent} */ event) => this.#list(event.newState === 'open' ? subjects[0] : undefined)}>
          <summary>${t('script.values')}</summary>
          ${
            this.#subject
              ? html`<div class="bar values">
                <select aria-label=${t('script.subject')} @change=${(/** @type {Event} */ event) => this.#list(/** @type {HTMLSelectElement} */ (event.target).value)}>
                  ${subjects.map((name) => html`<option .selected=${name === this.#subject}>${name}</option>`)}
                </select>
                ${this.#values().map((value) => html`<button type="button" class="mono" @click=${() => bench.insert(`expect ${this.#subject} ${value}`)}>${value}</button>`)}
              </div>`
              : nothing
          }
        </details>`,
      this.element,
    );
    this.#editor.show(bench.text, { error, checks, line: bench.error ? 0 : (scope.screen.snapshot?.line ?? 0) });
  }
}
