// Bundles the front end with the compiled core into dist/.

import { existsSync, mkdirSync, readdirSync, readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import { gzipSync } from 'node:zlib';
import * as esbuild from 'esbuild';
import { marked } from 'marked';
import { packedWasm as packedGif } from '#build/gif/packed.js';
import { packedWasm } from '#build/packed.js';
import { inElements, pageScripts } from '../www/app/page-scripts.js';
import { refusalOf } from '../www/engine/diagnostic.js';
import { createEngine } from '../www/engine/instance.js';
import { bookCaptions, gatherBook } from './book/gather.js';
import { gatherOpenings } from './openings.js';
import { packed } from './pack.js';
import { fail, root } from './shell.js';
import { currentTranslation, inAscii, readTranslations, translationScript, withoutExercises } from './translations.js';

/** @import { Engine } from '../www/engine/instance.js' */

/** @type {(...parts: string[]) => string} */
const at = (...parts) => path.join(root, ...parts);

/** The scenario files under www/content/NAME. @param {Engine} engine @param {string} name */
function scenariosIn(engine, name) {
  const files = readdirSync(at('www', 'content', name), { recursive: true, encoding: 'utf8' }).filter((file) =>
    file.endsWith('.scenario'),
  );
  return files.sort().map((file) => {
    const text = readFileSync(at('www', 'content', name, file), 'utf8');
    const refusal = refusalOf(() => engine.titleOf(text));
    if (refusal) fail(`www/content/${name}/${file}:${refusal.span.line}: ${refusal.message}`);
    return { file: file.replaceAll(path.sep, '/'), title: engine.titleOf(text) ?? file, text };
  });
}

/** Makes build/NAME.js, which lists them. @type {(engine: Engine, name: string, binding: string) => ReturnType<typeof scenariosIn>} */
function gather(engine, name, binding) {
  const scenarios = scenariosIn(engine, name);
  writeFileSync(at('build', `${name}.js`), `export const ${binding} = ${JSON.stringify(scenarios)};\n`);
  writeFileSync(
    at('build', `${name}.d.ts`),
    `export const ${binding}: { file: string; title: string; text: string }[];\n`,
  );
  return scenarios;
}

/** For those who work on walscope, and not with it. */
const DEVELOPERS_DOCS = ['architecture.md', 'book.md', 'performance.md'];

/** The users' part of docs/, for the page's Help. */
function manual() {
  const files = readdirSync(at('docs')).filter((file) => file.endsWith('.md') && !DEVELOPERS_DOCS.includes(file));
  const toHtml = (/** @type {string} */ file) =>
    marked.parse(readFileSync(at('docs', file), 'utf8').replace(/^!\[.*$/gm, ''));
  return Object.fromEntries(files.map((file) => [file, toHtml(file)]));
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

/** esbuild leaves the inside of a template as it is. @type {esbuild.Plugin} */
const withoutIndents = {
  name: 'without-indents',
  setup(build) {
    build.onLoad({ filter: /www.(stage|element|app).*\.js$/ }, ({ path: file }) => ({
      contents: readFileSync(file, 'utf8').replace(/^ +/gm, ''),
    }));
  },
};

/** The embed script gets the wasm that has no import, search or grading. @type {esbuild.Plugin} */
const smallerWasm = {
  name: 'smaller-wasm',
  setup(build) {
    build.onResolve({ filter: /^#build\/(glue|packed)\.js$/ }, ({ path: name }) => ({
      path: at('build', 'embed', path.basename(name)),
    }));
  },
};

/** fflate takes 10 ms to fill its tables when it loads. This puts that off until it is called. @type {esbuild.Plugin} */
const lazyFflate = {
  name: 'lazy-fflate',
  setup(build) {
    const names = ['strFromU8', 'unzipSync', 'zipSync', 'zlibSync'];
    /** @type {Record<string, string>} */
    const modules = {
      fflate: names
        .map((name) => `export const ${name} = (...all) => require('fflate:used').${name}(...all);`)
        .join(''),
      'fflate:used': `export { ${names} } from 'fflate/browser';`,
    };
    build.onResolve({ filter: /^fflate(:used)?$/ }, ({ path: name }) => ({ path: name, namespace: 'lazy' }));
    build.onLoad({ filter: /./, namespace: 'lazy' }, ({ path: name }) => ({
      contents: modules[name],
      resolveDir: root,
    }));
  },
};

/** @type {(entry: string, more?: esbuild.BuildOptions) => Promise<string>} */
async function compile(entry, { plugins = [], ...more } = {}) {
  const options = { bundle: true, minify: true, target: 'es2022', legalComments: /** @type {const} */ ('eof') };
  const { outputFiles } = await esbuild.build({
    ...options,
    entryPoints: [at('www', entry)],
    format: 'iife',
    ...more,
    define: {
      TRANSLATED: JSON.stringify(
        Object.fromEntries(readTranslations().map(([language, { name }]) => [language, name])),
      ),
    },
    write: false,
    plugins: [stylesAsText, withoutIndents, ...plugins],
  });
  return outputFiles[0].text;
}

/** For a script element. esbuild has escaped any "</script", and leaves templates as they are. @type {typeof compile} */
const compileInline = async (entry, more) => (await compile(entry, more)).replaceAll('<!--', '\\x3C!--');

/** @type {(name: string, content: string) => void} */
function emit(name, content) {
  mkdirSync(path.dirname(at('dist', name)), { recursive: true });
  // A page that is open while the same build runs again never sees half a file.
  if (!existsSync(at('dist', name)) || readFileSync(at('dist', name), 'utf8') !== content) {
    writeFileSync(at('dist', name), content);
  }
  console.error(`dist/${name}: ${(gzipSync(content).length / 1000).toFixed(1)} kB gzipped`);
}

/** It also gathers the lessons, which the scripts below carry too. */
export async function bundlePage() {
  const engine = await createEngine();
  gatherOpenings(engine, gather(engine, 'lessons', 'lessonFiles'));
  gather(engine, 'comparisons', 'comparisonFiles');
  gather(engine, 'clusters', 'clusterFiles');
  const book = gatherBook(engine);
  /** @type {typeof walscopeTranslations} */
  const translations = {};
  /** @type {typeof walscopeExercises} */
  const exercises = { files: scenariosIn(engine, 'exercises'), captions: {} };
  for (const [language, translation] of readTranslations()) {
    const { rest, ofExercises } = withoutExercises(translation);
    exercises.captions[language] = ofExercises;
    translations[language] = currentTranslation(rest, bookCaptions(language, book.pages));
  }
  const [inBook, inManual, translated] = [book.text, manual(), translations].map((text) =>
    packed(JSON.stringify(text)),
  );
  const packs = { book: inBook, manual: inManual, translations: translated, gif: packedGif };
  // A function can give its own source, which the HTML export needs and cannot fetch.
  const page = `function walscopePage(){${await compileInline('app/main.js', { plugins: [lazyFflate], conditions: ['page'] })}}`;
  const editor = `function(){${await compileInline('app/panels/editor.js', { globalName: 'module' })}return module}`;
  // A browser reads a script faster if all of it is ASCII.
  const scripts = pageScripts({ page, exercises, core: packedWasm, editor, packs }).map(inAscii);
  emit('page.js', scripts.join(''));
  const shell = readFileSync(at('index.html'), 'utf8').replace('href="dist/', 'href="');
  emit(
    'walscope.html',
    shell.replace('<script src="dist/page.js"></script>', () => inElements(scripts)),
  );
}

/** The embed script with its translations, and the package's module. */
export async function bundleScripts() {
  emit('walscope.js', await compile('element/embed.js', { plugins: [smallerWasm] }));
  emit('index.js', await compile('engine/headless.js', { format: 'esm' }));
  for (const [language, translation] of readTranslations()) {
    emit(`walscope.${language}.js`, translationScript(language, currentTranslation(translation)));
  }
}
