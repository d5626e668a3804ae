// A node's own views, files and log.

import { html, nothing, render } from 'lit';

/** @import { Table } from '#core' */
/** @import { Wording } from '../../messages/wording.js' */
/** @import { Workbench } from '../workbench.js' */

/** @type {(text: string | undefined) => unknown} */
const cell = (text) => (text === undefined ? html`<td class="muted">NULL</td>` : html`<td>${text}</td>`);

/** A few wide rows are turned on their side, as psql's \x does. @type {(t: Wording, table: Table) => unknown} */
function drawTable(t, { columns, rows, more }) {
  if (rows.length === 0) return html`<p class="muted">${t('views.empty')}</p>`;
  const body =
    columns.length > 5 && rows.length < 5
      ? columns.map((name, at) => html`<tr><th scope="row">${name}</th>${rows.map((row) => cell(row[at]))}</tr>`)
      : [
          html`<tr>${columns.map((name) => html`<th scope="col">${name}</th>`)}</tr>`,
          rows.map((row) => html`<tr>${row.map(cell)}</tr>`),
        ];
  return html`<table class="mono">${body}</table>${more ? html`<p class="muted">${t('views.more', { count: more })}</p>` : nothing}`;
}

export class ViewsPanel {
  element = document.createElement('div');
  node = 0;
  #table = '';

  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
  }

  update() {
    const { t, scope } = this.bench;
    const { snapshot } = scope.screen;
    if (!snapshot || !scope.player) return void render(nothing, this.element);
    const tables = scope.player.engine.vocabularies().find(({ model }) => model === snapshot.model)?.tables ?? [];
    if (!tables.includes(this.#table)) this.#table = tables[0] ?? '';
    if (this.node >= snapshot.scene.nodes.length) this.node = 0;
    const table = scope.player.simulation.table(this.#table, this.node);
    /** @type {(name: string, current: boolean, choose: () => void) => unknown} */
    const choice = (name, current, choose) =>
      html`<button type="button" aria-current=${current} @click=${() => {
        choose();
        this.update();
      }}>${name}</button>`;
    render(
      html`<div class="bar" role="group" aria-label=${t('views.node')}>
          ${snapshot.scene.nodes.map(({ name }, id) => choice(name, id === this.node, () => Object.assign(this, { node: id })))}
        </div>
        <div class="bar" role="group" aria-label=${t('views.table')}>
          ${tables.map((name) => choice(t(`table.${name}`, {}, name), name === this.#table, () => this.#choose(name)))}
        </div>
        <div class="scroller" tabindex="0" role="region" aria-label=${this.#table}>${table && drawTable(t, table)}</div>`,
      this.element,
    );
  }

  /** @param {string} name */
  #choose(name) {
    this.#table = name;
  }
}
