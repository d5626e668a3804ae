// The figures that can stand under the cluster: which of them show, how tall each is, and its drawing.

import { UPRIGHT } from '../layout.js';
import { drawChart, MEASURES } from './chart.js';
import { disksHeight, drawDisks } from './disk.js';
import { drawFlowchart, flowHeight } from './flowchart.js';
import { drawGrid } from './grid.js';
import { drawHistory, historyHeight } from './history.js';
import { drawSweeps, sweepsHeight } from './sweep.js';
import { releaseFlow, waitFlow } from './syncrep.js';

/** @import { Snapshot } from '#core' */
/** @import { Box } from '../geometry.js' */
/** @import { Setting, View } from '../stage.js' */

/** The grid's height is the layout's to decide, since it follows the number of nodes. @typedef {{ name: string, height?: number, draw: (view: View, box: Box) => unknown }} Figure */

const CHART_HEIGHT = 140;
const FLOWS = { 'wait-flow': waitFlow, 'release-flow': releaseFlow };

/** Whether one of these parts follows a commit through syncrep.c. @param {Set<string>} parts */
export const showsFlow = (parts) => Object.keys(FLOWS).some((name) => parts.has(name));

/** From top to bottom. The part `log` is the grid until history forks, and the track from then on. @type {(snapshot: Snapshot, setting: Setting) => Figure[]} */
export function figuresOf({ track, chart, scene }, { parts, aspect, followed, sweeps = [] }) {
  /** @type {Figure[]} */
  const figures = [];
  if (parts.has('grid') || (parts.has('log') && !track)) figures.push({ name: 'grid', draw: drawGrid });
  if (track && (parts.has('history') || (parts.has('log') && !parts.has('grid')))) {
    figures.push({ name: 'history', height: historyHeight(track), draw: (view, box) => drawHistory(view, track, box) });
  }
  if (parts.has('disk') && scene.nodes[0].volume)
    figures.push({ name: 'disk', height: disksHeight(scene.nodes), draw: drawDisks });
  for (const name of Object.keys(MEASURES)) {
    if (chart && parts.has(name))
      figures.push({ name, height: CHART_HEIGHT, draw: (view, box) => drawChart(view, chart, name, box) });
  }
  for (const [name, flowOf] of Object.entries(FLOWS)) {
    if (!followed || !parts.has(name)) continue;
    figures.push({
      name,
      height: flowHeight(aspect < UPRIGHT),
      draw: (view, box) => drawFlowchart(name, flowOf(view, followed), box),
    });
  }
  if (parts.has('sweep') && sweeps.length > 0) {
    figures.push({ name: 'sweep', height: sweepsHeight(sweeps), draw: (view, box) => drawSweeps(view, sweeps, box) });
  }
  return figures;
}

/** What the core has to add to a snapshot for these parts. @param {Set<string>} parts */
export const focusOn = (parts) => ({
  rows: parts.has('rows'),
  volumes: parts.has('disk'),
  track: parts.has('history'),
  chart: Object.keys(MEASURES).some((name) => parts.has(name)),
});
