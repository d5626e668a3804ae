// npm run bench [-- PART...]. docs/performance.md has the method and the figures.

import { setUpChromium, setUpPostgres } from './setup.js';
import { fail } from './shell.js';

const PARTS = ['engine', 'teaching', 'search', 'patroni', 'start', 'page', 'homework', 'growth', 'pgbench'];
const wanted = process.argv.length > 2 ? process.argv.slice(2) : PARTS;
const unknown = wanted.find((part) => !PARTS.includes(part));
if (unknown) fail(`no benchmark is named "${unknown}" (there are: ${PARTS.join(', ')})`);

await import('./build.js');
if (['start', 'page', 'homework', 'growth'].some((part) => wanted.includes(part))) setUpChromium();
if (wanted.includes('pgbench')) setUpPostgres();
for (const part of wanted) await import(`../bench/${part}.js`);
