// The page in headless Chromium, from file://, at 1280x720.

import { pathToFileURL } from 'node:url';
import { chromium } from '@playwright/test';
import { root } from '../scripts/shell.js';
import { cluster, median, report, whole } from './report.js';

const address = pathToFileURL(`${root}dist/walscope.html`).href;
const browser = await chromium.launch({ executablePath: process.env.WALSCOPE_CHROMIUM });
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
const devTools = await page.context().newCDPSession(page);
await devTools.send('Performance.enable');
const metric = async (/** @type {string} */ wanted) =>
  (await devTools.send('Performance.getMetrics')).metrics.find(({ name }) => name === wanted)?.value ?? Number.NaN;

const WATCH = `
  const request = requestAnimationFrame;
  window.asked = 0;
  window.requestAnimationFrame = (callback) => (window.asked++, request(callback));
  window.afterFrames = async (count) => { while (count--) await new Promise(request); };
  addEventListener('step', () => request(() => { window.firstFrame ??= performance.now(); }));
`;
await page.addInitScript(WATCH);

await page.goto(`${address}#lesson=three-queues`);
await page.waitForFunction('window.firstFrame');

/** @typedef {{ name: string, pid: number, tid: number, ts: number, dur?: number, tdur?: number }} TraceEvent */

/** All the main thread's CPU time from one frame to the next, over ten seconds of play. @param {string} what */
async function frames(what) {
  await browser.startTracing(page, { categories: ['toplevel', 'devtools.timeline'] });
  await page.waitForTimeout(10_000);
  /** @type {TraceEvent[]} */
  const events = JSON.parse((await browser.stopTracing()).toString()).traceEvents;
  const drawn = events.filter(({ name }) => name === 'FireAnimationFrame').sort((a, b) => a.ts - b.ts);
  const [{ pid, tid, ts: began }] = drawn;
  const tasks = events.filter((e) => e.name === 'ThreadControllerImpl::RunTask' && e.pid === pid && e.tid === tid);
  const costs = drawn.map(() => 0);
  for (const { ts, dur = 0, tdur = 0 } of tasks) {
    const frame = drawn.filter((start) => start.ts <= ts + dur).length - 1;
    if (frame >= 0) costs[frame] += tdur / 1000;
  }
  const rate = ((drawn.length - 1) * 1e6) / (drawn[drawn.length - 1].ts - began);
  const slow = costs.sort((a, b) => a - b)[Math.floor(costs.length * 0.95)];
  report(
    `main thread per frame, ${what}`,
    `${median(costs).toFixed(1)} ms median, ${slow.toFixed(1)} ms p95, ${whole(rate)} frames/s`,
  );
}

const element = "document.querySelector('wal-scope')";
await page.evaluate(`${element}.play()`);
await frames('a lesson');

const doors = [];
for (let round = 0; round < 7; round++) {
  await page.goto('about:blank');
  await page.goto(address, { waitUntil: 'commit' });
  const drawn = "document.querySelector('.teaser .live')?.shadowRoot.querySelector('.stage') && performance.now()";
  doors.push(Number(await (await page.waitForFunction(drawn)).jsonValue()));
}
report("navigation to the front door's figure", `${whole(median(doors))} ms`);

await page.goto(`${address}#chapter=5`);
await page.locator('figure .stage').first().waitFor();
await page.evaluate(`(function scroll() {
  scrollBy(0, 12);
  if (location.hash.startsWith('#chapter')) requestAnimationFrame(() => setTimeout(scroll));
})()`);
await frames('scrolling through a chapter');

await page.goto('about:blank');
await page.goto(`${address}#lesson=distance&step=3`);
await page.locator('.knob input').waitFor();
/** @type {number[]} */
const turns = await page.evaluate(`(async () => {
  const slider = ${element}.shadowRoot.querySelector('.knob input');
  const times = [];
  for (let stop = 0; stop <= 100; stop++) {
    const began = performance.now();
    slider.value = stop;
    slider.dispatchEvent(new Event('input'));
    slider.getBoundingClientRect();
    times.push(performance.now() - began);
    await afterFrames(1);
  }
  return times;
})()`);
report(
  "a slider's step: the run, two sweeps and the layout",
  `${median(turns).toFixed(1)} ms median, ${Math.max(...turns).toFixed(1)} ms worst`,
);
await page.evaluate(
  `${element}.scenario = ${JSON.stringify(`${cluster(9)}load pg1 clients 1000\n`)}; ${element}.play()`,
);
await frames('9 nodes and 1,000 clients');
await page.evaluate(`${element}.pause(); afterFrames(2)`);
report(
  'frames asked for while paused',
  String(
    await page.evaluate('(async () => { const before = asked; await afterFrames(60); return asked - before; })()'),
  ),
);

report(
  'busy while paused before 9 nodes, 1,000 clients and a minute',
  `${whole(
    await page.evaluate(`(async () => {
      const began = performance.now();
      ${element}.scenario = ${JSON.stringify(`${cluster(9)}load pg1 clients 1000\nwait 60s\n`)};
      for (let before = -1; asked !== before; await afterFrames(3)) before = asked;
      return performance.now() - began;
    })()`),
  )} ms`,
);

const heaps = [];
for (let round = 0; round < 4; round++) {
  await page.evaluate(`(async () => {
    for (let count = 0; count < 50; count++) {
      const embed = document.body.appendChild(document.createElement('wal-scope'));
      await embed.ready;
      embed.remove();
    }
  })()`);
  await devTools.send('HeapProfiler.collectGarbage');
  const { result } = await devTools.send('Runtime.evaluate', {
    expression: 'WebAssembly.Memory.prototype',
    objectGroup: 'count',
  });
  const { objects } = await devTools.send('Runtime.queryObjects', {
    prototypeObjectId: result.objectId ?? '',
    objectGroup: 'count',
  });
  await devTools.send('Runtime.releaseObjectGroup', { objectGroup: 'count' });
  heaps.push(
    `${((await metric('JSHeapUsedSize')) / 1e6).toFixed(1)} MB (${/\d+/.exec(objects.description ?? '')?.[0]})`,
  );
}
report('heap (and live instances) after 50, 100, 150 and 200 embeds', heaps.join(', '));

await page.goto('about:blank');
await page.evaluate('(function count(now) { document.body.textContent = now; requestAnimationFrame(count); })(0)');
await frames('for scale: a page that only counts');
await browser.close();
