// Bundles the front end with the compiled core into dist/.

import { mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import * as esbuild from 'esbuild';
import { root } from './shell.js';

/** @type {(...parts: string[]) => string} */
const at = (...parts) => path.join(root, ...parts);

/** Makes build/NAME.js, which lists the scenario files under www/NAME with their texts. @type {(name: string, binding: string) => void} */
function gather(name, binding) {
  const files = readdirSync(at('www', name), { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.scenario'),
  );
  const entries = files
    .sort()
    .map((file) => [file.replaceAll(path.sep, '/'), readFileSync(at('www', name, file), 'utf8')]);
  writeFileSync(at('build', `${name}.js`), `export const ${binding} = ${JSON.stringify(entries)};\n`);
  writeFileSync(at('build', `${name}.d.ts`), `export const ${binding}: [file: string, text: string][];\n`);
}

/** @type {esbuild.Plugin} */
const stylesAsText = {
  name: 'styles-as-text',
  setup(build) {
    build.onLoad({ filter: /\.css$/ }, async ({ path: file }) => {
      const { code } = await esbuild.transform(readFileSync(file, 'utf8'), { loader: 'css', minify: true });
      return { contents: code, loader: 'text' };
    });
  },
};

/** @type {(entry: string, format?: esbuild.Format) => Promise<string>} */
async function compile(entry, format = 'iife') {
  const options = { bundle: true, minify: true, target: 'es2022', legalComments: /** @type {const} */ ('eof') };
  const { outputFiles } = await esbuild.build({
    ...options,
    entryPoints: [at('www', entry)],
    format,
    write: false,
    plugins: [stylesAsText],
  });
  return outputFiles[0].text;
}

/** @type {(name: string, content: string) => void} */
function emit(name, content) {
  mkdirSync(path.dirname(at('dist', name)), { recursive: true });
  writeFileSync(at('dist', name), content);
  console.error(`dist/${name}: ${(gzipSync(content).length / 1000).toFixed(1)} kB gzipped`);
}

export async function bundle() {
  gather('lessons', 'lessonFiles');
  gather('comparisons', 'comparisonFiles');
  const [embed, page] = await Promise.all([compile('embed.js'), compile('page/main.js')]);
  emit('walscope.js', embed);
  emit('page.js', page);
  // esbuild has escaped any "</script" in it.
  const inlined = () => `<script>${page.replaceAll('<!--', '\\x3C!--')}</script>`;
  emit(
    'walscope.html',
    readFileSync(at('index.html'), 'utf8').replace('<script src="dist/page.js"></script>', inlined),
  );
}
