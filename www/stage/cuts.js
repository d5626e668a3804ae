// A cut between two nodes of which neither follows the other. It still stops a rewind or a backup.

import { nothing, svg } from 'lit';
import { around, between } from './geometry.js';
import { route } from './links.js';
import { button, cross, label, line, rect } from './shapes.js';

/** @import { Cut } from '#core' */
/** @import { View } from './stage.js' */

/** @type {(view: View, cut: Cut, index: number) => unknown} */
export function drawIdleCut(view, { ends }, index) {
  const { t, snapshot } = view;
  const [a, b] = ends.map((end) => snapshot.scene.nodes[end]);
  // An isolated node's flag says it for all its peers, but the cut between two primaries is the story.
  const areRoots = ends.every((end) => snapshot.arrangement.places[end].upstream === undefined);
  if (!areRoots && [a, b].some(({ flags }) => flags.includes('isolated'))) return nothing;
  const { from, to } = route(view, ...ends);
  const at = between(from, to, 0.5);
  const name = t('link.heal', { from: a.name, to: b.name });
  const hasRoom = Math.hypot(to.x - from.x, to.y - from.y) > 24;
  return svg`<g class="link" data-link="${a.name} ${b.name}" data-state="cut">
    ${button(view, 'cut', index, name, [
      rect(around(at, 44, 36), 'key'),
      line(from, to, 'wire broken'),
      cross(at, 9, 'cut'),
      hasRoom ? label(t('link.is_cut'), at.x + 18, at.y, { classes: 'strong bad halo' }) : nothing,
      svg`<title>${name}</title>`,
    ])}
  </g>`;
}
