// An exercise: the student changes only its marked lines, and the run says whether that will do.

import { html, nothing, render } from 'lit';
import { live } from 'lit/directives/live.js';
import { exerciseFiles } from '#build/exercises.js';
import { toLesson } from '../../lessons.js';
import { isDiagnostic } from '../../scope.js';
import { explain } from '../../screen.js';
import { fragmentFor } from '../address.js';
import { download, fileName } from '../files.js';

/** @import { Engine } from '../../engine.js' */
/** @import { Workbench } from '../workbench.js' */

/** @typedef {{ goal: string, met: boolean, detail?: string }} Result */

export const EXERCISES = exerciseFiles.map(toLesson);

/** Between so many schedules or moves, the page gets a turn. */
const [SCHEDULES, MOVES] = [25, 20_000];
const breathe = () => new Promise((resolve) => setTimeout(resolve));
const ASK = /^\s*ask\s/im;

export class ExercisePanel {
  element = document.createElement('div');
  #task = '';
  #origin = '';
  /** @type {string[]} */
  #answers = [];
  /** The choices, if it is an exercise in prediction. @type {string[] | undefined} */
  #choices;
  /** The text that was last tried, with how it fared. @type {{ text: string, results: Result[], done: boolean } | undefined} */
  #attempt;
  #error = '';

  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
  }

  get isSet() {
    return this.#task !== '';
  }

  /** Forgets the exercise, when something else is opened. */
  close() {
    [this.#task, this.#attempt] = ['', undefined];
  }

  get #engine() {
    return /** @type {Engine} */ (this.bench.scope.engine);
  }

  /** @type {(task: string, origin: string) => void} */
  open(task, origin) {
    const { bench } = this;
    [this.#task, this.#origin, this.#attempt, this.#error] = [task, origin, undefined, ''];
    this.#answers = this.#engine.editableLines(task);
    bench.open(task, origin);
    const question = bench.scope.player?.outline.steps.find((step) => step.question)?.question;
    const predicts = this.#answers.length === 1 && /^expect\s/i.test(this.#answers[0]);
    this.#choices = predicts && question?.choices.length ? question.choices : undefined;
    // Until the student has answered, the expects and the later steps are not in the page at all.
    if (this.#choices) bench.open(task.slice(0, task.search(ASK)).replace(/^\s*expect\s.*/gim, ''), origin);
    bench.scope.act((player) => (this.#choices ? player.play() : player.playStep(1)));
  }

  /** @param {string[]} answers */
  async #try(answers) {
    [this.#answers, this.#error] = [answers, ''];
    try {
      const attempt = { text: this.#engine.fillTask(this.#task, answers), results: [], done: false };
      this.#attempt = attempt;
      await this.#judge(attempt);
    } catch (error) {
      if (!isDiagnostic(error)) throw error;
      [this.#error, this.#attempt] = [explain(this.bench.t, error), undefined];
    }
    this.update();
  }

  /** Checks each goal, and plays the story that beats the attempt, or else the task's own. @param {{ text: string, results: Result[], done: boolean }} attempt */
  async #judge(attempt) {
    const { bench } = this;
    const run = new this.#engine.Headless(attempt.text, undefined);
    while (!run.work(MOVES) && this.#attempt === attempt) await breathe();
    const { expects, error } = run.report();
    run.free();
    if (error) throw error;
    for (const { query, expected, ok, actual } of expects) {
      attempt.results.push({ goal: `${query} ${expected}`, met: ok, detail: ok ? undefined : bench.t('exercise.actual', { actual }) });
    }
    let story = expects.every(({ ok }) => ok) ? undefined : attempt.text;
    const [promises, schedules] = this.#engine.taskPromises(this.#task);
    for (const [promise, faults, promote] of promises) {
      this.update();
      const search = new this.#engine.Explorer(attempt.text, promise, faults, promote);
      let found;
      for (let tried = 0; tried < schedules && !found && this.#attempt === attempt; tried += SCHEDULES) {
        found = search.work(SCHEDULES);
        await breathe();
      }
      const detail = bench.t(found ? 'exercise.broken' : 'exercise.unbroken', { runs: bench.t.number(search.runs()) });
      search.free();
      attempt.results.push({ goal: promise, met: !found, detail });
      story ??= found;
    }
    if (this.#attempt !== attempt) return;
    attempt.done = true;
    bench.open(story ?? attempt.text, this.#origin);
    bench.scope.act((player) => {
      if (this.#choices) player.showStep(player.outline.steps.findIndex((step) => step.question) + 1);
      player.play();
    });
  }

  #form() {
    const { t } = this.bench;
    if (this.#choices) {
      const guess = (/** @type {string} */ choice) => this.#try([this.#answers[0].replace(/=.*/, () => `= ${this.#engine.quote(choice)}`)]);
      return html`<p>${t('exercise.predict')}</p>
        <div class="bar">${this.#choices.map((choice) => html`<button type="button" class="mono" ?disabled=${!!this.#attempt} @click=${() => guess(choice)}>${choice}</button>`)}</div>`;
    }
    const fields = (/** @type {Event} */ event) => new FormData(/** @type {HTMLFormElement} */ (event.currentTarget)).getAll('line').map(String);
    const submit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.#try(fields(event));
    };
    const keep = (/** @type {Event} */ event) => {
      this.#answers = fields(event);
    };
    return html`<p>${t('exercise.design')}</p>
      <form class="bar" @submit=${submit} @input=${keep}>
        ${this.#answers.map((line, at) => html`<input class="mono line" name="line" .value=${live(line)} aria-label=${t('exercise.line', { number: at + 1 })} autocomplete="off" spellcheck="false" />`)}
        <button class="main">${t('exercise.try')}</button>
      </form>`;
  }

  #verdict() {
    const [{ t, title }, attempt] = [this.bench, this.#attempt];
    if (!attempt) return nothing;
    const solved = attempt.results.every(({ met }) => met);
    const link = `${location.href.replace(/#.*/, '')}${fragmentFor(attempt.text, undefined)}&exercise`;
    const save = () => download(`${fileName(title)}.scenario`, new Blob([attempt.text], { type: 'text/plain' }));
    return html`<p class="lead verdict ${attempt.done ? (solved ? 'ok' : 'bad') : 'muted'}" role="status">
        ${t(attempt.done ? (solved ? 'exercise.solved' : 'exercise.failed') : 'exercise.searching')}</p>
      <ul class="route">${attempt.results.map(
        ({ goal, met, detail }) => html`<li class=${met ? 'ok' : 'bad'}>${met ? '✓' : '✕'} <span class="mono">${goal}</span> <span class="muted">${detail}</span></li>`,
      )}</ul>
      <div class="bar"><h2 class="grow">${t('exercise.hand_in')}</h2><button type="button" @click=${save}>${t('script.save')}</button></div>
      <textarea readonly rows="2" aria-label=${t('exercise.hand_in')} .value=${link}></textarea>`;
  }

  update() {
    const { t } = this.bench;
    render(this.#task ? [this.#form(), html`<p class="bad" role="alert">${this.#error}</p>`, this.#verdict()] : html`<p class="muted">${t('exercise.none')}</p>`, this.element);
  }
}
