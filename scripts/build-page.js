// Builds all that a browser needs.

import { setUpForBuilding } from './setup.js';

setUpForBuilding();
// These need the packages that the set-up installs.
const { buildEmbedWasm, buildPageWasm } = await import('./wasm.js');
// Each ends in a minute of work for one core.
await Promise.all([buildPageWasm(), buildEmbedWasm()]);
const { bundlePage, bundleScripts } = await import('./bundle.js');
await bundlePage();
await bundleScripts();
await (await import('./book/publish.js')).publishBook();
