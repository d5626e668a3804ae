// An exercise: the student changes only its marked lines, and the run says whether that will do.

import { html, nothing, render } from 'lit';
import { live } from 'lit/directives/live.js';
import { exerciseFiles } from '#build/exercises.js';
import { toLesson } from '../../content/lessons.js';
import { isDiagnostic } from '../../element/controller.js';
import { explain } from '../../element/screen.js';
import { runJobs } from '../../engine/jobs.js';
import { fragmentFor } from '../address.js';
import { download, fileName } from '../files.js';

/** @import { Task } from '#core' */
/** @import { Engine } from '../../engine/instance.js' */
/** @import { Report } from '../../engine/jobs.js' */
/** @import { Workbench } from '../workbench.js' */

/** @typedef {{ goal: string, met: boolean, detail: () => string }} Result */
/** @typedef {{ text: string, results: Result[], done: boolean, running: AbortController }} Attempt */

export const EXERCISES = exerciseFiles.map(toLesson);

/** Between so many moves of a run, the page gets a turn. */
const MOVES = 5000;
const EXPECTS = /^\s*expect\s.*/gim;

export class ExercisePanel {
  element = Object.assign(document.createElement('div'), { className: 'exercise' });
  /** @type {Task | undefined} */
  #task;
  #origin = '';
  /** The caption that states the goal, or puts the question. */
  #brief = '';
  /** @type {string[]} */
  #answers = [];
  /** Where all the marked lines are expects: the step that asks, and its choices. @type {{ step: number, choices: string[] } | undefined} */
  #prediction;
  /** @type {Attempt | undefined} */
  #attempt;
  #error = '';

  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
  }

  get isSet() {
    return this.#task !== undefined;
  }

  /** Forgets the exercise, when something else is opened. */
  close() {
    this.#attempt?.running.abort();
    this.#task?.free();
    [this.#task, this.#attempt, this.#prediction, this.#error] = [undefined, undefined, undefined, ''];
  }

  get #engine() {
    return /** @type {Engine} */ (this.bench.scope.engine);
  }

  /** Throws a `Diagnostic` if the text is no exercise. @type {(text: string, origin: string) => void} */
  open(text, origin) {
    const { bench } = this;
    [this.#task, this.#origin] = [new this.#engine.Task(text), origin];
    this.#answers = this.#engine.editableLines(text);
    bench.open(text, origin);
    const steps = bench.scope.player?.outline.steps ?? [];
    this.#brief = steps[0]?.caption ?? '';
    if (!this.#answers.every((line) => line.match(EXPECTS)))
      return void bench.scope.act((player) => player.playStep(1));
    const asked = steps.find((step) => step.question)?.question?.choices ?? [];
    // Until the student has answered, the expects and the later steps are not in the page at all.
    const ask = text.search(/^\s*ask\s/im);
    bench.open(text.slice(0, ask >= 0 ? ask : text.indexOf(this.#answers[0])).replace(EXPECTS, ''), origin);
    bench.scope.act((player) => {
      this.#prediction = { step: player.outline.step_count, choices: this.#answers.length === 1 ? asked : [] };
      this.#brief = steps[this.#prediction.step - 1]?.caption ?? '';
      player.play();
    });
  }

  /** @param {string[]} answers */
  async #try(answers) {
    if (!this.#task) return;
    this.#attempt?.running.abort();
    [this.#answers, this.#error] = [answers, ''];
    try {
      this.#attempt = { text: this.#task.fill(answers), results: [], done: false, running: new AbortController() };
      await this.#judge(this.#attempt, this.#task.promises());
    } catch (error) {
      if (!isDiagnostic(error)) throw error;
      [this.#error, this.#attempt] = [explain(this.bench.t, error), undefined];
    }
    this.update();
  }

  /**
   * Checks each goal, and plays the story that beats the attempt, or else the task's own.
   * @type {(attempt: Attempt, promises: string[][]) => Promise<void>}
   */
  async #judge(attempt, promises) {
    const [{ bench }, { text, results }, { signal }] = [this, attempt, attempt.running];
    const run = new this.#engine.Headless(text, undefined);
    while (!run.work(MOVES) && !signal.aborted) await new Promise((resolve) => setTimeout(resolve));
    const { expects, error } = run.report();
    run.free();
    if (signal.aborted) return;
    if (error) throw error;
    for (const { query, expected, ok, actual } of expects) {
      results.push({
        goal: `${query} ${expected}`,
        met: ok,
        detail: () => (ok ? '' : bench.t('exercise.actual', { actual })),
      });
    }
    this.update();
    const runs = this.#engine.Task.schedules();
    /** @type {Report[]} */
    const reports = [];
    const jobs = promises.map(([promise, faults, promote]) => ({ text, promise, faults, promote, runs }));
    await runJobs(jobs, (index, report) => (reports[index] = report), signal);
    if (signal.aborted) return;
    reports.forEach(({ story, error, runs = 0 }, index) => {
      const detail = () =>
        error ?? bench.t(story ? 'exercise.broken' : 'exercise.unbroken', { runs: bench.t.number(runs) });
      results.push({ goal: jobs[index].promise, met: !story && !error, detail });
    });
    attempt.done = true;
    const beaten = expects.every(({ ok }) => ok) ? reports.find(({ story }) => story)?.story : undefined;
    bench.open(beaten ?? text, this.#origin);
    bench.scope.act((player) => {
      if (this.#prediction) player.showStep(this.#prediction.step);
      player.play();
    });
  }

  #form() {
    const { t } = this.bench;
    // A prediction is made once.
    const isSpent = Boolean(this.#prediction && this.#attempt);
    const lead = html`<p class="lead">${t.caption(this.#brief)}</p>
      <p class="muted">${t(this.#prediction ? 'exercise.predict' : 'exercise.design')}</p>`;
    if (this.#prediction?.choices.length) {
      const line = (/** @type {string} */ choice) =>
        this.#answers[0].replace(/=.*/, () => `= ${this.#engine.quote(choice)}`);
      const button = (/** @type {string} */ choice) =>
        html`<button type="button" class="mono choice" ?disabled=${isSpent} @click=${() => this.#try([line(choice)])}>${choice}</button>`;
      return html`${lead}<div class="bar">${this.#prediction.choices.map(button)}</div>`;
    }
    const fields = (/** @type {Event} */ event) =>
      new FormData(/** @type {HTMLFormElement} */ (event.currentTarget))
        .getAll('line')
        .map((line) => String(line).replace(/[\r\n]+$/, ''));
    const submit = (/** @type {Event} */ event) => {
      event.preventDefault();
      this.#try(fields(event));
    };
    const keep = (/** @type {Event} */ event) => {
      this.#answers = fields(event);
    };
    // A field wraps, but it holds one line.
    const enter = (/** @type {KeyboardEvent} */ event) => {
      if (event.key !== 'Enter' || event.isComposing) return;
      event.preventDefault();
      if (!isSpent) this.#try(fields(event));
    };
    return html`${lead}
      <form class="bar" @submit=${submit} @input=${keep} @keydown=${enter}>
        ${this.#answers.map((line, at) => html`<textarea class="line" name="line" rows="2" .value=${live(line)} aria-label=${t('exercise.line', { number: at + 1 })} autocomplete="off" spellcheck="false"></textarea>`)}
        <button class="main" ?disabled=${isSpent}>${t('exercise.try')}</button>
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
        ({ goal, met, detail }) =>
          html`<li class=${met ? 'ok' : 'bad'}>${met ? '✓' : '✕'} <span class="mono">${goal}</span> <span class="muted">${detail()}</span></li>`,
      )}</ul>
      <div class="bar"><h2 class="grow">${t('exercise.hand_in')}</h2><button type="button" @click=${save}>${t('script.save')}</button></div>
      <textarea readonly rows="2" aria-label=${t('exercise.hand_in')} .value=${link}></textarea>`;
  }

  update() {
    render([this.#form(), html`<p class="bad" role="alert">${this.#error}</p>`, this.#verdict()], this.element);
  }
}
