// How soon the page shows something, in a fresh browser profile. WALSCOPE_PAGE can name the page of
// another build, which is then measured in turns with this one.

import { once } from 'node:events';
import { readFileSync } from 'node:fs';
import { createServer } from 'node:http';
import { pathToFileURL } from 'node:url';
import { gzipSync } from 'node:zlib';
import { chromium } from '@playwright/test';
import { root } from '../scripts/shell.js';
import { median, report, whole } from './report.js';

const ROUNDS = 9;
const NETWORK = { offline: false, latency: 20, downloadThroughput: 20e6 / 8, uploadThroughput: -1 };
const pages = [`${root}dist/walscope.html`, ...(process.env.WALSCOPE_PAGE ? [process.env.WALSCOPE_PAGE] : [])];

/** A message that is sent from a frame's callback arrives once that frame is painted. */
const WATCH = `
  window.times = {};
  const note = (name) => {
    const { port1, port2 } = new MessageChannel();
    port1.onmessage = () => (times[name] ??= performance.now());
    port2.postMessage(0);
  };
  (function look() {
    requestAnimationFrame(() => (document.querySelector('.opening, .teaser') ? note('first') : times.first ?? look()));
  })();
  addEventListener('step', () => requestAnimationFrame(() => (note('first'), note('live'))));
`;

const gzipped = pages.map((file) => gzipSync(readFileSync(file)));
const server = createServer(({ url = '' }, response) => {
  response.writeHead(200, { 'content-type': 'text/html', 'content-encoding': 'gzip' });
  response.end(gzipped[Number(url.slice(1))]);
});
await once(server.listen(0, '127.0.0.1'), 'listening');
const { port } = /** @type {import('node:net').AddressInfo} */ (server.address());

/** @type {(address: string, last: string) => Promise<Record<string, number>>} */
async function visit(address, last) {
  const browser = await chromium.launch({ executablePath: process.env.WALSCOPE_CHROMIUM });
  const tab = await browser.newPage({ viewport: { width: 1280, height: 720 } });
  await tab.addInitScript(WATCH);
  if (address.startsWith('http')) {
    const devTools = await tab.context().newCDPSession(tab);
    await devTools.send('Network.enable');
    await devTools.send('Network.emulateNetworkConditions', NETWORK);
  }
  // The browser's own start keeps both cores busy, and so would an early question to the page.
  await tab.waitForTimeout(1000);
  await tab.goto(address);
  await tab.waitForTimeout(300);
  const times = await (await tab.waitForFunction(`times.${last} && times`)).jsonValue();
  await browser.close();
  return /** @type {Record<string, number>} */ (times);
}

/** @type {[string, (at: number) => string, string[]][]} */
const WAYS = [
  ['no fragment, from a file', (at) => pathToFileURL(pages[at]).href, ['first']],
  ['a lesson, from a file', (at) => `${pathToFileURL(pages[at])}#lesson=three-queues`, ['first', 'live']],
  ['a lesson, at 20 Mbit/s', (at) => `http://127.0.0.1:${port}/${at}#lesson=three-queues`, ['first', 'live']],
];
for (const [what, addressOf, names] of WAYS) {
  /** @type {Record<string, number>[][]} */
  const visits = pages.map(() => []);
  for (let round = 0; round < ROUNDS; round++) {
    for (const at of pages.keys()) visits[at].push(await visit(addressOf(at), names[names.length - 1]));
  }
  for (const name of names) {
    const medians = visits.map((all) => `${whole(median(all.map((times) => times[name])))} ms`);
    report(`${what}: the ${name === 'live' ? "engine's first" : 'first'} frame`, medians.join(', the other page: '));
  }
}
server.close();
