// Setting one assignment: its tasks and their points, the check of each, and the students' copy.

import { html, nothing, render } from 'lit-html';
import { live } from 'lit-html/directives/live.js';
import { TASK_TEMPLATE } from '../../content/assignments.js';
import { EXERCISES } from '../../content/exercises.js';
import { refusalOf } from '../../engine/diagnostic.js';
import { explain } from '../../messages/wording.js';
import { fragmentFor } from '../address.js';
import { bakeAssignment } from '../exports/html.js';
import { download, fileName, saveText } from '../files.js';
import { isLocal, linkTo } from '../links.js';
import { changeDraft, findDraft } from '../saved/homework.js';
import { allWork, nameOf } from '../saved/works.js';
import { Reviewer, textOf } from './drafts.js';

/** @import { Assignment, SetTask } from '#core' */
/** @import { Page } from '../page.js' */
/** @import { Review } from './drafts.js' */

const valueIn = (/** @type {Event} */ { target }) => /** @type {HTMLInputElement} */ (target).value;

export class Builder {
  element = Object.assign(document.createElement('div'), { className: 'narrow homework' });
  title = '';
  #page;
  #id;
  #reviewer;
  /** The tasks that this tab has removed, with their places, the latest last. @type {[number, SetTask][]} */
  #removed = [];

  /** @param {Page} page @param {string} id */
  constructor(page, id) {
    this.#page = page;
    this.#id = id;
    this.#reviewer = new Reviewer(page.engine, () => this.update());
  }

  /** @param {(tasks: SetTask[]) => SetTask[]} change */
  #changeTasks(change) {
    changeDraft(this.#id, ({ tasks }) => ({ tasks: change(tasks) }));
  }

  /** @param {Review} review */
  #finding({ error, flaw, variants }) {
    const { t } = this.#page;
    if (variants)
      return html`<p class="finding ok">✓ ${t(variants > 1 ? 'vet.variants' : 'vet.sound', { variants })}</p>`;
    if (error) return html`<p class="finding bad">✕ ${explain(t, error)}</p>`;
    if (!flaw) return html`<p class="finding muted">${t('vet.checking')}</p>`;
    const { defect, values } = flaw;
    const fault = defect.key === 'unreadable' ? explain(t, defect.error) : t(`vet.${defect.key}`, defect);
    return html`<p class="finding bad">✕ ${values.length > 0 ? t('vet.with', { values: t.list(values), fault }) : fault}</p>`;
  }

  /** @type {(task: SetTask, at: number, review: Review, isGraded: boolean) => unknown} */
  #task(task, at, review, isGraded) {
    const { t } = this.#page;
    const { form } = review;
    const title = t.caption(form?.title ?? '') || t('page.untitled');
    const change = (/** @type {Partial<SetTask>} */ changes) =>
      this.#changeTasks((tasks) => tasks.map((task, index) => (index === at ? { ...task, ...changes } : task)));
    const setPoints = (/** @type {Event} */ event) =>
      change({ points: Math.min(1000, Math.max(0, Math.round(Number(valueIn(event))))) });
    const raise = () => this.#changeTasks((tasks) => tasks.toSpliced(at - 1, 2, tasks[at], tasks[at - 1]));
    const remove = () => {
      this.#removed.push([at, task]);
      this.#changeTasks((tasks) => tasks.toSpliced(at, 1));
    };
    return html`<li>
      <div class="bar"><strong class="grow">${title}</strong>
        <label class="points">${t('homework.points')}<input type="number" min="0" max="1000" .value=${String(task.points)}
          aria-label=${t('work.of', { action: t('homework.points'), title })} @change=${setPoints} /></label>
        <button type="button" class="plain" ?disabled=${at === 0} aria-label=${t('course.up', { title })} @click=${raise}>↑</button>
        <button type="button" class="plain" aria-label=${t('course.remove', { title })} @click=${remove}>✕</button></div>
      ${this.#finding(review)}
      ${isGraded && form?.prediction ? html`<p class="muted">${t('homework.runnable')}</p>` : nothing}
      <details><summary>${t('homework.text')}</summary>
        <textarea rows="14" wrap="off" spellcheck="false" aria-label=${t('work.of', { action: t('homework.text'), title })}
          .value=${live(task.text)} @input=${(/** @type {Event} */ event) => change({ text: valueIn(event) })}></textarea></details>
    </li>`;
  }

  #adder() {
    const { t, engine } = this.#page;
    const own = allWork().filter(({ text }) => !refusalOf(() => engine.readTask(text)));
    const offers = [
      [t('homework.own'), TASK_TEMPLATE],
      ...own.map((work) => [nameOf(work) || t('page.untitled'), work.text]),
      ...EXERCISES.map(({ title, text }) => [t.caption(title), text]),
    ];
    const add = (/** @type {Event} */ event) => {
      const select = /** @type {HTMLSelectElement} */ (event.target);
      const [, text] = offers[select.selectedIndex - 1];
      select.selectedIndex = 0;
      this.#changeTasks((tasks) => [...tasks, { points: 1, text }]);
      if (text === TASK_TEMPLATE) this.element.querySelector('li:last-child details')?.setAttribute('open', '');
    };
    const undo = () => {
      for (const [at, task] of this.#removed.splice(-1)) this.#changeTasks((tasks) => tasks.toSpliced(at, 0, task));
    };
    return html`<p class="bar"><select aria-label=${t('homework.add')} @change=${add}>
        <option>${t('homework.add')}</option>${offers.map(([title]) => html`<option>${title}</option>`)}</select>
      ${this.#removed.length > 0 ? html`<button type="button" @click=${undo}>${t('homework.put_back')}</button>` : nothing}</p>`;
  }

  /** @type {(draft: Assignment, text: string, reviews: Review[]) => unknown} */
  #handOut({ title, tasks }, text, reviews) {
    const { t, engine } = this.#page;
    if (tasks.length === 0 || !title.trim() || reviews.some(({ error }) => error))
      return html`<p class="muted">${t('homework.incomplete')}</p>`;
    let handout = '';
    const refusal = refusalOf(() => {
      handout = engine.handoutOf(text);
    });
    if (refusal) return html`<p class="bad" role="alert">${refusal.message}</p>`;
    const place = { source: { kind: /** @type {const} */ ('assignment'), texts: [handout] } };
    const isSound = reviews.every(({ variants }) => variants);
    const exportPage = async () => download(`${fileName(title)}.html`, await bakeAssignment(title, handout));
    return html`<p class="bar"><a class="round" href=${fragmentFor(place)}>${t('homework.try')}</a>
        <button type="button" class="round main" ?disabled=${!isSound} @click=${exportPage}>${t('homework.export')}</button></p>
      ${
        isSound
          ? html`<label>${t('homework.link')}<textarea readonly rows="2" .value=${linkTo(place)}></textarea></label>
            ${isLocal() ? html`<p class="warning">${t('share.local')}</p>` : nothing}`
          : html`<p class="muted">${t('homework.unchecked')}</p>`
      }`;
  }

  update() {
    const { t, engine } = this.#page;
    const draft = findDraft(this.#id);
    if (!draft) return void render(html`<p role="alert">${t('homework.missing')}</p>`, this.element);
    const { title, is_graded, tasks } = draft;
    const reviews = this.#reviewer.review(tasks.map(({ text }) => text));
    const text = textOf(engine, draft);
    this.title = title || t('homework.new');
    const mode = (/** @type {boolean} */ graded) => html`<label class="choice">
      <input type="radio" name="mode" .checked=${live(graded === is_graded)} @change=${() => changeDraft(this.#id, () => ({ is_graded: graded }))} />
      ${t(graded ? 'homework.graded' : 'homework.practice')}</label>`;
    render(
      html`<p><a href="#homework">← ${t('homework.title')}</a></p>
        <h1>${this.title}</h1>
        <label>${t('homework.name')}<input .value=${live(title)} maxlength="200"
          @input=${(/** @type {Event} */ event) => changeDraft(this.#id, () => ({ title: valueIn(event) }))} /></label>
        ${mode(true)}${mode(false)}
        <h2>${t('homework.tasks')}</h2>
        <ol class="tasks">${tasks.map((task, at) => this.#task(task, at, reviews[at], is_graded))}</ol>
        ${this.#adder()}
        <h2>${t('homework.hand_out')}</h2>
        ${this.#handOut(draft, text, reviews)}
        <h2>${t('homework.keep')}</h2>
        <p>${t('homework.keep.about')}</p>
        <p class="bar"><button type="button" class="round" @click=${() => saveText(`${fileName(title)}.assignment`, text)}>${t('homework.save')}</button>
          <a class="round" href="#marks=${this.#id}">${t('homework.grade')}</a></p>`,
      this.element,
    );
  }

  dispose() {
    this.#reviewer.review([]);
  }
}
