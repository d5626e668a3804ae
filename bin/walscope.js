#!/usr/bin/env node
// The package's command. The rest of the command line is the native program's: see docs/cli.md.

import { fileURLToPath } from 'node:url';
import { serve } from './serve.js';

const USAGE = `usage: walscope serve [--port N]

This is the npm package's command, which serves the page. For run, import, explore,
costs, grade and verify, install the native one from a checkout: cargo install --path cli`;

const [command, ...args] = process.argv.slice(2);
if (command === 'serve') {
  await serve(fileURLToPath(new URL('../dist', import.meta.url)), args).catch((error) => {
    console.error(`walscope: ${error.message}`);
    process.exitCode = 2;
  });
} else if (command === '--help' || command === '-h') {
  console.log(USAGE);
} else {
  console.error(USAGE);
  process.exitCode = 2;
}
