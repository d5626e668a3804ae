// npm start: it serves the page as soon as that is built, and builds the rest meanwhile.

import { setUpForBuilding } from './setup.js';
import { root, runMeanwhile } from './shell.js';

setUpForBuilding();
// These need the packages that the set-up installs.
await (await import('./wasm.js')).buildPageWasm();
await (await import('./bundle.js')).bundlePage();
await (await import('../bin/serve.js')).serve(`${root}dist`, process.argv.slice(2));
console.error('The page is ready. The embed script and the plain pages of the book are still being built.');
await runMeanwhile(process.execPath, 'scripts/build-page.js');
console.error('Everything for a browser is built.');
