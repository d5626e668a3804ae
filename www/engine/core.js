// The core, as the build has packed it. The full page has app/core.js in this file's place.

import { packedWasm } from '#build/packed.js';

export const packedCore = async () => packedWasm;
