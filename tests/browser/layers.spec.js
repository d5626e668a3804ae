// A folder of www/ imports only itself and those before it.

import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { expect, test } from '@playwright/test';

const LAYERS = ['engine', 'messages', 'content', 'player', 'stage', 'element', 'app'];
const layerOf = (file) => LAYERS.indexOf(file.split(path.sep)[0]);

/** Imports of types count too. */
const upwardImports = (file, source) =>
  [...source.matchAll(/(?:from |import ?\(?)'(\.[^']+)'/g)]
    .map(([, target]) => path.join(path.dirname(file), target))
    .filter((target) => layerOf(target) < 0 || layerOf(target) > layerOf(file))
    .map((target) => `${file} imports ${target}`);

test('every script is in a layer, and imports none that comes after its own', () => {
  const files = readdirSync('www', { recursive: true }).filter((file) => file.endsWith('.js'));
  expect(files.filter((file) => layerOf(file) < 0)).toEqual([]);
  expect(files.flatMap((file) => upwardImports(file, readFileSync(path.join('www', file), 'utf8')))).toEqual([]);
});

test('an import against that order is found in each of its forms', () => {
  const source =
    "import a from '../app/a.js'; import '../app/b.js'; /** import('../app/c.js') */ import d from './d.js';";
  expect(upwardImports(path.join('stage', 'x.js'), source)).toHaveLength(3);
});
