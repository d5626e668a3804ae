// Median commit latency against the latency of one link.

import { html, svg } from 'lit';

/** @import { Wording } from '../../wording.js' */

/** One way, in microseconds. */
export const LATENCIES = [0, 5000, 10_000, 20_000];
const [LEFT, RIGHT, TOP, BOTTOM] = [60, 290, 14, 170];
const LINE_HEIGHT = 14;

/** @type {(t: Wording, standby: string, lines: { label: string, medians: number[] }[]) => unknown} */
export function drawPlot(t, standby, lines) {
  const most = Math.max(1000, ...lines.flatMap(({ medians }) => medians));
  const x = (/** @type {number} */ latency) => LEFT + ((RIGHT - LEFT) * latency) / Math.max(...LATENCIES);
  const y = (/** @type {number} */ median) => BOTTOM - ((BOTTOM - TOP) * median) / most;
  const ends = lines.map(({ medians }) => y(medians.at(-1) ?? 0));
  // Lines often end together. Their labels are moved apart, and kept inside the plot.
  const order = [...ends.keys()].sort((a, b) => ends[a] - ends[b]);
  let above = TOP - LINE_HEIGHT;
  order.forEach((line, rank) => {
    above = Math.min(Math.max(ends[line], above + LINE_HEIGHT), BOTTOM - (order.length - 1 - rank) * LINE_HEIGHT);
    ends[line] = above;
  });
  const title = t('check.plot', { standby });
  return html`<h2>${title}</h2>
    <svg class="plot" viewBox="0 0 420 195" role="img" aria-label=${title}>
      <path d="M${LEFT} ${TOP}V${BOTTOM}H${RIGHT}" fill="none" stroke="var(--line)" />
      ${[0, most / 2, most].map((at) => svg`<text x=${LEFT - 6} y=${y(at) + 4} text-anchor="end">${t.duration(at, false)}</text>`)}
      ${LATENCIES.map((at) => svg`<text x=${x(at)} y=${BOTTOM + 17} text-anchor="middle">${t.duration(at, false)}</text>`)}
      ${lines.map(({ label, medians }, line) => {
        const points = medians.map((median, at) => `${x(LATENCIES[at])},${y(median)}`).join(' ');
        return svg`<polyline points="${points} ${RIGHT + 14},${ends[line]}" fill="none" stroke="var(--hue-${line})" stroke-width="2" />
          <text x=${RIGHT + 18} y=${ends[line] + 4}>${label}</text>`;
      })}
    </svg>`;
}
