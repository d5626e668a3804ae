// The stage: one snapshot in, one SVG out. It uses no timers or transitions,
// so scrubbing, stills and exports need no code of their own.

import { html } from 'lit';
import { drawClients } from './clients.js';
import { drawIdleCut } from './cuts.js';
import { figuresOf } from './figures/index.js';
import { round } from './geometry.js';
import { layOut } from './layout.js';
import { drawLink } from './links.js';
import { drawMotion, drawPointer } from './motions.js';
import { drawNode } from './nodes.js';
import { resting, watched } from './resting.js';

/** @import { NamesReading, Snapshot } from '#core' */
/** @import { Wording } from '../messages/wording.js' */
/** @import { Layout } from './layout.js' */

/**
 * @typedef {object} Setting what a frame depends on beside its snapshot
 * @property {Wording} t
 * @property {Set<string>} parts the parts of the stage that show
 * @property {number} aspect the stage's width over its height
 * @property {number} [selected] the commit that is marked everywhere
 * @property {boolean} [interactive]
 * @property {(names: string) => NamesReading} [readList] reads a list of standbys, where that can be edited
 * @property {import('./figures/sweep.js').Sweep[]} [sweeps]
 * @property {import('./figures/syncrep.js').Followed} [followed]
 * @property {unknown} [scene] the same value for frames that differ only in how far their motions have come
 * @property {boolean} [miniature] whether cards show no more than a name and a role
 */
/** @typedef {Setting & { snapshot: Snapshot, layout: Layout }} View */

export const USUAL_PARTS = ['clients', 'queues', 'log', 'bytes', 'sweep'];

/** @type {(snapshot: Snapshot, setting: Setting) => unknown} */
export function drawStage(snapshot, setting) {
  const figures = figuresOf(snapshot, setting);
  const layout = layOut(snapshot, setting.parts, setting.aspect, figures);
  const view = { ...setting, snapshot: watched(snapshot), layout };
  const { nodes, links, cuts } = snapshot.scene;
  return html`<svg class="stage" viewBox="0 0 ${round(layout.width)} ${round(layout.height)}" role="group" aria-label=${setting.t('stage.name')}>
    <g>${resting(view, () => drawClients(view))}</g>
    <g>${nodes.map((node, id) => resting(view, () => drawNode(view, node, id)))}</g>
    <g>${links.map((link, index) => resting(view, () => drawLink(view, link, index)))}</g>
    <g>${resting(view, () => cuts.map((cut, index) => drawIdleCut(view, cut, index)))}</g>
    <g>${figures.map(({ name, draw }) => resting(view, () => draw(view, layout.figures[name])))}</g>
    <g class="overlay" aria-hidden="true">
      ${snapshot.pointers.map((pointer) => drawPointer(view, pointer))}
      ${snapshot.motions.map((motion) => drawMotion(view, motion))}
    </g>
  </svg>`;
}
