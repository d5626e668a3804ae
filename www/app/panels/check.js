// "Check this cluster": the promises that each level breaks, and what each level costs.

import { html, nothing, render } from 'lit';
import { isDiagnostic } from '../../element/controller.js';
import { runJobs } from '../../engine/jobs.js';
import { drawPlot, LATENCIES } from './check-plot.js';

/** @import { Workbench } from '../workbench.js' */
/** @import { Job, Report } from '../../engine/jobs.js' */

const LEVELS = ['off', 'local', 'remote_write', 'on', 'remote_apply'];
const PROMISES = ['durable', 'fresh-reads', 'available'];
const FAULTS = ['crash', 'powerloss', 'cut', 'stall', 'pause', 'cancel'];
const PROMOTIONS = ['any', 'furthest', 'quorum'];
const RUNS = 5000;
const CLIENTS = 8;

export class CheckPanel {
  element = Object.assign(document.createElement('div'), { className: 'check' });
  #faults = new Set(FAULTS.slice(0, 3));
  #promote = PROMOTIONS[0];
  /** The text last looked at. @type {string | undefined} */
  #seen;
  /** The set-up being checked. @type {{ text: string, standby?: string, quorum?: boolean } | undefined} */
  #cluster;
  #error = '';
  /** The scenario that a counterexample has taken the place of. @type {{ text: string, origin: string } | undefined} */
  #left;
  /** @type {Map<string, Report>} */
  #reports = new Map();
  #jobCount = 0;
  /** @type {AbortController | undefined} */
  #running;
  #frame = 0;

  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
  }

  update() {
    const { text, scope } = this.bench;
    const isStory = [...this.#reports.values()].some(({ story }) => story === text);
    if (text !== this.#seen && !isStory && scope.engine) {
      [this.#seen, this.#left, this.#error] = [text, undefined, ''];
      const before = this.#cluster?.text;
      this.#cluster = undefined;
      try {
        const cluster = new scope.engine.Cluster(text);
        this.#cluster = { text: cluster.text(), standby: cluster.firstStandby(), quorum: cluster.isQuorum() };
        cluster.free();
      } catch (error) {
        if (!isDiagnostic(error)) throw error;
        this.#error = error.message;
      }
      if (this.#cluster?.text !== before) this.#start();
    }
    this.#draw();
  }

  /** The plot's lines: each level, and `on` under the method that the cluster does not use. */
  #lines() {
    const quorum = this.#cluster?.quorum;
    const other =
      quorum === undefined ? [] : [{ label: `on, ${quorum ? 'FIRST' : 'ANY'}`, level: 'on', quorum: !quorum }];
    return LEVELS.flatMap((level) => [{ label: level, level, quorum: undefined }, ...(level === 'on' ? other : [])]);
  }

  async #start() {
    this.#running?.abort();
    [this.#reports, this.#running] = [new Map(), undefined];
    if (!this.#cluster) return;
    const { text, standby } = this.#cluster;
    const rules = { faults: FAULTS.filter((fault) => this.#faults.has(fault)).join(), promote: this.#promote };
    /** @type {Map<string, Job>} */
    const jobs = new Map();
    for (const { label, level, quorum } of this.#lines()) jobs.set(label, { text, level, quorum, clients: CLIENTS });
    for (const promise of PROMISES)
      for (const level of LEVELS) jobs.set(`${level} ${promise}`, { text, level, promise, ...rules, runs: RUNS });
    for (const { label, level, quorum } of standby ? this.#lines() : [])
      for (const latency of LATENCIES)
        jobs.set(`${label} ${latency}`, { text, level, quorum, latency, clients: CLIENTS });
    const [names, running] = [[...jobs.keys()], new AbortController()];
    [this.#jobCount, this.#running] = [jobs.size, running];
    /** @type {(index: number, report: Report) => void} */
    const hear = (index, report) => {
      this.#reports.set(names[index], report);
      this.#frame ||= window.setTimeout(() => this.#draw(), 100);
    };
    this.#draw();
    await runJobs([...jobs.values()], hear, running.signal);
    if (this.#running === running) this.#stop();
  }

  #stop() {
    this.#running?.abort();
    this.#running = undefined;
    this.#draw();
  }

  /** @param {string} story */
  #play(story) {
    this.#left ??= { text: this.bench.text, origin: this.bench.origin };
    this.bench.open(story, 'other');
    this.bench.scope.act((player) => player.play());
  }

  #back() {
    const left = this.#left;
    this.#left = undefined;
    if (left) this.bench.open(left.text, left.origin);
  }

  /** @type {(level: string, promise: string) => unknown} */
  #verdict(level, promise) {
    const { t } = this.bench;
    const { done, story, error, runs = 0 } = this.#reports.get(`${level} ${promise}`) ?? {};
    if (story)
      return html`<button type="button" class="broken" aria-current=${story === this.bench.text}
        @click=${() => this.#play(story)}>${t(`check.broken.${promise}`)}</button>`;
    if (done && (error || runs === 0))
      return html`<span class="muted" title=${error ?? nothing}>${t('check.not_tried')}</span>`;
    if (!done) return html`<span class="muted">${runs ? t.number(runs) : nothing}…</span>`;
    return html`<span class="kept" title=${t('check.tried', { runs: t.number(runs) })}>${t('check.none')}</span>`;
  }

  /** The first `count` of the median, the 99th percentile and the rate. @type {(label: string, count: number) => unknown} */
  #cost(label, count) {
    const { t } = this.bench;
    const { cost, error } = this.#reports.get(label) ?? {};
    if (!cost?.length) {
      const reason = count === 1 ? '–' : (error ?? t('check.stuck'));
      return html`<td colspan=${count} class="figure muted">${cost || error ? reason : '…'}</td>`;
    }
    const figures = [t.duration(cost[0], false), t.duration(cost[1], false), t.number(cost[2])];
    return figures.slice(0, count).map((figure) => html`<td class="figure">${figure}</td>`);
  }

  /** @type {(name: string, words: string[], figures: string[], rows: [string, unknown][]) => unknown} */
  #table(name, words, figures, rows) {
    const { t } = this.bench;
    const heads = (/** @type {string[]} */ names, classes = '') =>
      names.map((column) => html`<th scope="col" class=${classes}>${t(`check.${column}`)}</th>`);
    return html`<div class="scroller" tabindex="0" role="region" aria-label=${name}><table>
      <tr>${heads(['level', ...words])}${heads(figures, 'figure')}</tr>
      ${rows.map(([label, cells]) => html`<tr><th scope="row">${label}</th>${cells}</tr>`)}
    </table></div>`;
  }

  #choices() {
    const { t } = this.bench;
    const toggle = (/** @type {string} */ fault) => {
      if (!this.#faults.delete(fault)) this.#faults.add(fault);
      this.#start();
    };
    const choose = (/** @type {Event} */ event) => {
      this.#promote = /** @type {HTMLSelectElement} */ (event.target).value;
      this.#start();
    };
    return html`<div class="bar" role="group" aria-label=${t('check.faults')}>
        ${FAULTS.map((fault) => html`<label><input type="checkbox" .checked=${this.#faults.has(fault)} @change=${() => toggle(fault)} />${fault}</label>`)}
      </div>
      <label>${t('check.promote')} <select @change=${choose}>
        ${PROMOTIONS.map((rule) => html`<option value=${rule} ?selected=${rule === this.#promote}>${t(`check.promote.${rule}`)}</option>`)}
      </select></label>`;
  }

  #draw() {
    clearTimeout(this.#frame);
    this.#frame = 0;
    const { t } = this.bench;
    if (!this.#cluster) return void render(html`<p class="muted">${this.#error}</p>`, this.element);
    const done = [...this.#reports.values()].filter((report) => report.done).length;
    const lines = this.#lines().map(({ label }) => ({
      label,
      medians: LATENCIES.flatMap((latency) => this.#reports.get(`${label} ${latency}`)?.cost?.[0] ?? []),
    }));
    const whole = lines.filter(({ medians }) => medians.length === LATENCIES.length);
    const { standby } = this.#cluster;
    const verdicts = (/** @type {string} */ level) =>
      PROMISES.map((promise) => html`<td data-cell="${level} ${promise}">${this.#verdict(level, promise)}</td>`);
    const costs = t('check.costs', { clients: CLIENTS });
    render(
      html`<h2>${t('check.title')}</h2>
        ${this.#choices()}
        ${this.#table(
          t('check.title'),
          PROMISES,
          ['median'],
          LEVELS.map((level) => [level, [verdicts(level), this.#cost(level, 1)]]),
        )}
        <div class="bar">
          ${this.#running ? html`<progress aria-label=${t('check.progress')} max=${this.#jobCount} value=${done}></progress><button type="button" @click=${() => this.#stop()}>${t('check.cancel')}</button>` : nothing}
          ${!this.#running && done < this.#jobCount ? html`<button type="button" @click=${() => this.#start()}>${t('check.again')}</button>` : nothing}
          ${this.#left ? html`<button type="button" @click=${() => this.#back()}>${t('check.back')}</button>` : nothing}
        </div>
        <p class="muted">${t('check.bounds', { runs: t.number(RUNS) })}</p>
        <h2>${costs}</h2>
        ${this.#table(
          costs,
          [],
          ['median', 'p99', 'rate'],
          lines.map(({ label }) => [label, this.#cost(label, 3)]),
        )}
        ${standby && whole.length ? drawPlot(t, standby, whole) : nothing}`,
      this.element,
    );
  }
}
