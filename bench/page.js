// The page in headless Chromium, from file://, at 1280x720.

import { pathToFileURL } from 'node:url';
import { chromium } from '@playwright/test';
import { root } from '../scripts/shell.js';
import { cluster, median, report, whole } from './report.js';

const address = pathToFileURL(`${root}dist/walscope.html`).href;
const browser = await chromium.launch({ executablePath: process.env.WALSCOPE_CHROMIUM });
const page = await browser.newPage({ viewport: { width: 1280, height: 720 } });
const devTools = await page.context().newCDPSession(page);
await devTools.send('Performance.enable', { timeDomain: 'threadTicks' });
const metric = async (/** @type {string} */ wanted) =>
  (await devTools.send('Performance.getMetrics')).metrics.find(({ name }) => name === wanted)?.value ?? Number.NaN;

await page.addInitScript(`
  const request = requestAnimationFrame;
  window.asked = 0;
  window.requestAnimationFrame = (callback) => (window.asked++, request(callback));
  window.afterFrames = async (count) => { while (count--) await new Promise(request); };
  addEventListener('step', () => request(() => { window.firstFrame ??= performance.now(); }));
`);

const starts = [];
for (let round = 0; round < 7; round++) {
  await page.goto('about:blank');
  await page.goto(`${address}#lesson=three-queues`);
  starts.push(Number(await (await page.waitForFunction('window.firstFrame')).jsonValue()));
}
report('navigation to first frame', `${whole(median(starts))} ms`);

/** The main thread's CPU for each frame, script, style, layout and paint included: the median of stretches of ten. @param {string} what */
async function frames(what) {
  const costs = [];
  for (let stretch = 0; stretch < 30; stretch++) {
    const [before, asked] = [await metric('TaskDuration'), Number(await page.evaluate('asked'))];
    await page.evaluate('afterFrames(10)');
    const drawn = Number(await page.evaluate('asked')) - asked;
    if (drawn > 0) costs.push((((await metric('TaskDuration')) - before) * 1000) / drawn);
  }
  const rate = await page.evaluate(
    '(async () => { const start = performance.now(); await afterFrames(120); return 12e4 / (performance.now() - start); })()',
  );
  report(`main thread per frame, ${what}`, `${median(costs).toFixed(1)} ms, ${whole(Number(rate))} frames/s`);
}

const element = "document.querySelector('wal-scope')";
await page.evaluate(`${element}.play()`);
await frames('a lesson');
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
await browser.close();
