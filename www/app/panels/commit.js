// The ledger of named commits; and for the one selected, its entry and why it fared as it did.

import { html, nothing, render } from 'lit';
import { tell } from '../../player/narrator.js';
import { tellWhy } from '../../player/why.js';
import { releasePages, Walk, waitPages } from './inside.js';
import { spaceTime } from './spacetime.js';

/** @import { LedgerEntry, Snapshot, Why, Workings } from '#core' */
/** @import { Workbench } from '../workbench.js' */

const PAGE = 30;
/** @type {Record<string, string>} */
const TONES = { safe: 'ok', lost: 'bad', at_risk: 'wait', pending: 'wait' };

export class CommitPanel {
  element = document.createElement('div');
  #shown = PAGE;
  /**
   * The story stays as it was told while the viewer jumps about within it.
   * @type {{ why: Why, snapshot: Snapshot, text: string } | undefined}
   */
  #story;
  /** @type {{ about: string, workings: Workings } | undefined} */
  #inside;
  /** @type {Walk | undefined} */
  #walk;

  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
  }

  /** @param {number | undefined} commit */
  #select(commit) {
    this.bench.scope.screen.selected = commit;
    this.bench.scope.act(() => {});
    this.update();
  }

  update() {
    const { screen, player } = this.bench.scope;
    const { snapshot, selected } = screen;
    if (!player || !snapshot) return void render(nothing, this.element);
    const about = `${selected} ${player.text}`;
    if (this.#inside?.about !== about) {
      this.#inside = selected === undefined ? undefined : { about, workings: player.simulation.workings(selected) };
      this.#walk = undefined;
    }
    if (this.#walk) return void render(this.#walk.element, this.element);
    const old = this.#story;
    const holds =
      old &&
      old.why.entry.chip.number === selected &&
      old.text === player.text &&
      old.snapshot.playhead > snapshot.playhead;
    if (!holds) this.#story = screen.why && { why: screen.why, snapshot, text: player.text };
    render(
      this.#story
        ? this.#entry(this.#story.why, this.#story.snapshot)
        : this.#ledger(player.simulation.ledger(2 ** 32 - 1, this.#shown), snapshot),
      this.element,
    );
  }

  /** The ways into syncrep.c from a commit. @type {(commit: number, snapshot: Snapshot) => unknown} */
  #doors(commit, snapshot) {
    const { t } = this.bench;
    const { wait = [], releases = [] } = this.#inside?.workings ?? {};
    /** @type {(name: string, title: string, pages: () => import('./inside.js').Page[]) => unknown} */
    const door = (name, title, pages) => {
      const show = (/** @type {Walk | undefined} */ walk) => {
        this.#walk = walk;
        this.update();
        (walk?.element ?? this.element.querySelector('button'))?.focus();
      };
      return html`<button type="button" @click=${() => show(new Walk(t, title, pages(), () => show(undefined)))}>${name}</button>`;
    };
    const replies = releases.map((release) => {
      const wakes = release.queues.some(({ commits }) => commits.includes(commit));
      const node = snapshot.scene.nodes[release.senders[release.replier].node]?.name;
      const name = t(wakes ? 'inside.reply.wakes' : 'inside.reply', { node, at: t.duration(release.time, false) });
      return door(name, 'SyncRepReleaseWaiters', () => releasePages(t, snapshot, release));
    });
    if (wait.length === 0) return nothing;
    return html`<h2>${t('inside.title')}</h2>
      <div class="bar">${door(t('inside.wait'), 'SyncRepWaitForLSN', () => waitPages(t, snapshot, wait))}${replies}</div>`;
  }

  /** @param {LedgerEntry} entry */
  #fate({ fate, fork }) {
    const key = fate === 'lost' && fork ? 'fate.lost_at' : `fate.${fate}`;
    return html`<strong class=${TONES[fate] ?? 'muted'}>${this.bench.t(key, fork)}</strong>`;
  }

  /** @type {(entries: LedgerEntry[], snapshot: Snapshot) => unknown} */
  #ledger(entries, { commits }) {
    const { t } = this.bench;
    const older = () => {
      this.#shown += PAGE;
      this.update();
    };
    if (entries.length === 0) return html`<p class="muted">${t('ledger.empty')}</p>`;
    return html`<p class="muted">${t('ledger.hint')}</p>
      <table>
        <tr>${['commit', 'client', 'row', 'told', 'fate'].map((name) => html`<th scope="col">${t(`ledger.${name}`)}</th>`)}</tr>
        ${entries.map(
          (entry) => html`<tr>
            <td><button type="button" class="plain" aria-label=${t('commit.title', entry.chip)} @click=${() => this.#select(entry.chip.number)}>${entry.chip.number}</button></td>
            <td>${entry.client}</td>
            <td>${`${entry.key} = ${entry.value}`.slice(0, 30)}</td>
            <td>${t(`told.${entry.told?.answer ?? 'not_yet'}`)}</td>
            <td>${this.#fate(entry)}</td>
          </tr>`,
        )}
      </table>
      ${commits > entries.length ? html`<button type="button" @click=${older}>${t('ledger.older')}</button>` : nothing}`;
  }

  /** @type {(why: Why, snapshot: Snapshot) => unknown} */
  #entry(why, snapshot) {
    const { t, scope } = this.bench;
    const { entry, events, partial } = why;
    const { nodes } = snapshot.scene;
    const when = (/** @type {number} */ time) => t.duration(time, snapshot.ticks);
    const holding = (/** @type {string | undefined} */ word) => html`<td>${t(`holding.${word ?? 'absent'}`)}</td>`;
    const readers = entry.readers.map(({ client, node, at }) =>
      t('commit.reader', { client, node: nodes[node].name, at: when(at) }),
    );
    return html`<div class="bar">
        <h2 class="grow">${t('commit.title', entry.chip)}: ${this.#fate(entry)}</h2>
        <button type="button" @click=${() => this.#select(undefined)}>${t('commit.back')}</button>
      </div>
      <p class="lead">${tellWhy(t, snapshot, why)}</p>
      <p>
        ${t('commit.written', { ...entry, node: nodes[entry.node].name, at: when(entry.written_at), position: entry.chip.position })}
        ${entry.told ? t('commit.told', { answer: t(`told.${entry.told.answer}`), at: when(entry.told.at) }) : nothing}
        ${readers.length ? t('commit.readers', { readers: t.list(readers) }) : t('commit.unread')}
      </p>
      <table>
        <tr><th scope="col">${t('views.node')}</th>${entry.told ? html`<th scope="col">${t('commit.when_told')}</th>` : nothing}<th scope="col">${t('commit.now')}</th></tr>
        ${nodes.map(({ name }, id) => html`<tr><th scope="row">${name}</th>${entry.told ? holding(entry.told.holdings[id]) : nothing}${holding(entry.holdings[id])}</tr>`)}
      </table>
      ${this.#doors(entry.chip.number, snapshot)}
      <h2>${t('commit.chain')}</h2>
      ${partial ? html`<p class="muted">${t('commit.partial')}</p>` : nothing}
      <ol class="chain">
        ${events
          .filter(({ decisive }) => decisive)
          .map(
            ({ happening, playhead, process, mirrors }) => html`<li>
            <button type="button" @click=${() => scope.act((player) => player.scrub(playhead))}>
              ${tell(t, snapshot, [happening]) || happening.kind}
              <small>${[when(happening.time), process].filter(Boolean).join(' · ')} <span class="mono">${mirrors}</span></small>
            </button>
          </li>`,
          )}
      </ol>
      <h2>${t('commit.diagram')}</h2>
      ${spaceTime(t, snapshot, events)}`;
  }
}
