// The entry of the full page.

import { sharedStyles, WalScope } from '../element.js';
import { readFile } from './files.js';
import { serveParent } from './framed.js';
import pageStyles from './page.css';
import { Shell } from './shell.js';
import { Workbench } from './workbench.js';

/** What a fragment can pass on to the element as attributes. */
const ATTRIBUTES = ['controls', 'show', 'loop', 'lang'];

/** pandoc drops a frame's fragment when it embeds the page, and keeps its `name`. */
const address = () => new URLSearchParams((location.hash || (window.name.startsWith('#') ? window.name : '')).slice(1));

const element = new WalScope();
const bench = new Workbench(element);
const shell = new Shell(bench, openFiles);

/** @param {Iterable<File>} files */
async function openFiles(files) {
  try {
    const [first] = await Promise.all([...files].map((file) => readFile(bench.t, file)));
    if (!first) return;
    bench.adopt(first.text);
    if (bench.error) shell.show('script');
  } catch (error) {
    bench.scope.screen.warn(/** @type {Error} */ (error).message);
    bench.scope.act(() => {});
  }
}

function dress() {
  const wanted = address();
  shell.header.hidden = wanted.has('embed');
  bench.scope.screen.inspect = wanted.has('embed') ? undefined : shell.inspect;
  for (const name of ATTRIBUTES) {
    const value = wanted.get(name);
    if (value !== null) element.setAttribute(name, value);
  }
  const theme = wanted.get('theme');
  if (theme) shell.setTheme(theme);
}

const styles = new CSSStyleSheet();
styles.replaceSync(pageStyles);
document.adoptedStyleSheets = [sharedStyles(), styles];
const main = document.createElement('main');
main.append(element, shell.aside);
dress();
document.body.replaceChildren(shell.header, main);

const opened = element.ready.then(() => bench.scope.engine && bench.visit(address()));
if (window.parent !== window) serveParent(element, opened);
addEventListener('hashchange', () => {
  dress();
  bench.visit(address());
});

// A clicker works wherever the focus is, but for a field that is being typed in.
addEventListener('keydown', (event) => {
  const inPanel = shell.aside.contains(/** @type {Node} */ (event.target));
  if (event.target !== element && (!inPanel || event.key.startsWith('Page'))) bench.scope.screen.handleKey(event);
});
addEventListener('dragover', (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
addEventListener(
  'drop',
  (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    openFiles(event.dataTransfer.files);
  },
  { capture: true },
);
