// What tells the columns of a comparison apart: their headings, and at the end their outcomes.

import { html } from 'lit';

/** @import { Outline, Snapshot } from '#core' */
/** @import { Wording } from '../../messages/wording.js' */

/** The first that differs in all: the model, the title, the list of standbys, the number. @type {(t: Wording, starts: Snapshot[], outlines: Outline[]) => string[]} */
export function headings(t, starts, outlines) {
  const names = (/** @type {Snapshot} */ { scene }) =>
    scene.nodes.flatMap(({ card }) => ('names' in card ? [card.names] : []))[0] ?? '';
  const candidates = [
    starts.map(({ model }) => t(`compare.model.${model}`, {}, model)),
    outlines.map(({ title }) => t.caption(title ?? '')),
    starts.map(names),
  ];
  const distinct = candidates.find((all) => !all.includes('') && new Set(all).size === starts.length);
  return distinct ?? starts.map((_, index) => t('compare.numbered', { number: index + 1 }));
}

/** A row for each label that any scenario recorded. @type {(t: Wording, columns: string[], outlines: Outline[]) => unknown} */
export function outcomeTable(t, columns, outlines) {
  const labels = [...new Set(outlines.flatMap(({ outcomes }) => outcomes.map(([label]) => label)))];
  const cell = (/** @type {string} */ label, /** @type {Outline} */ { outcomes }) => {
    const [, reading] = outcomes.findLast(([own]) => own === label) ?? [];
    const value = reading ? t.reading(reading) : '–';
    return html`<td class=${value.length > 24 ? 'long' : ''}>${value}</td>`;
  };
  // An outcome holds only for its set-up, which the first caption states.
  const premise = (/** @type {Outline} */ { steps }) => t.caption(steps[0]?.caption ?? '');
  return html`<div class="outcomes" tabindex="0"><table>
    <thead><tr><td></td>${columns.map((heading, at) => html`<th scope="col">${heading}<small>${premise(outlines[at])}</small></th>`)}</tr></thead>
    <tbody>
      ${labels.map((label) => html`<tr><th scope="row">${t.caption(label)}</th>${outlines.map((outline) => cell(label, outline))}</tr>`)}
    </tbody>
  </table></div>`;
}
