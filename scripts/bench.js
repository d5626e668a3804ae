// npm run bench. docs/performance.md has the method and the figures.

import { setUpChromium } from './setup.js';

await import('./build.js');
setUpChromium();
await import('../bench/engine.js');
await import('../bench/page.js');
