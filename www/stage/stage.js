// The stage: one snapshot in, one SVG out. It keeps no state and uses no timers or transitions,
// so scrubbing, stills and exports need no code of their own.

import { html, nothing } from 'lit';
import { drawClients } from './clients.js';
import { round } from './geometry.js';
import { drawGrid } from './grid.js';
import { layOut } from './layout.js';
import { drawLink } from './links.js';
import { drawMotion, drawPointer } from './motions.js';
import { drawNode } from './nodes.js';

/** @import { Snapshot } from '#core' */
/** @import { Wording } from '../wording.js' */
/** @import { Layout } from './layout.js' */

/**
 * @typedef {object} Setting what a frame depends on beside its snapshot
 * @property {Wording} t
 * @property {Set<string>} parts the parts of the stage that show
 * @property {number} aspect the stage's width over its height
 * @property {number} [selected] the commit that is marked everywhere
 * @property {boolean} [interactive]
 * @property {boolean} [miniature] whether cards show no more than a name and a role
 */
/** @typedef {Setting & { snapshot: Snapshot, layout: Layout }} View */

export const USUAL_PARTS = ['clients', 'queues', 'log', 'bytes'];

/** @type {(snapshot: Snapshot, setting: Setting) => unknown} */
export function drawStage(snapshot, setting) {
  const layout = layOut(snapshot, setting.parts, setting.aspect);
  const view = { ...setting, snapshot, layout };
  const { nodes, links } = snapshot.scene;
  return html`<svg class="stage" viewBox="0 0 ${round(layout.width)} ${round(layout.height)}" role="group" aria-label=${setting.t('stage.name')}>
    <g>${drawClients(view)}</g>
    <g>${nodes.map((node, id) => drawNode(view, node, id))}</g>
    <g>${links.map((link, index) => drawLink(view, link, index))}</g>
    ${layout.grid ? drawGrid(view, layout.grid) : nothing}
    <g class="overlay" aria-hidden="true">
      ${snapshot.pointers.map((pointer) => drawPointer(view, pointer))}
      ${snapshot.motions.map((motion) => drawMotion(view, motion))}
    </g>
  </svg>`;
}
