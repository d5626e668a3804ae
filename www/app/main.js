// The entry of the full page.

import { isDiagnostic } from '../element/controller.js';
import { sharedStyles, WalScope } from '../element/element.js';
import { explain } from '../element/screen.js';
import { sharedText } from './address.js';
import { COMPARISONS, mountComparison } from './compare/index.js';
import { readFile } from './files.js';
import { serveParent } from './framed.js';
import { usualLanguage } from './language-menu.js';
import pageStyles from './page.css';
import { EXERCISES } from './panels/exercise.js';
import { Shell } from './shell.js';
import { Workbench } from './workbench.js';

/** What a fragment can pass on to the element as attributes. */
const ATTRIBUTES = ['controls', 'show', 'loop', 'lang'];

/** pandoc drops a frame's fragment when it embeds the page, and keeps its `name`. */
const address = () => new URLSearchParams((location.hash || (window.name.startsWith('#') ? window.name : '')).slice(1));

const element = new WalScope();
const bench = new Workbench(element);
const shell = new Shell(bench, openFiles);

/** @type {ReturnType<typeof mountComparison> | undefined} */
let comparison;

/** Shows scenarios side by side in the element's place, or with none the element again. @param {NonNullable<Shell['compared']> & { texts: string[] }} [wanted] */
function compare(wanted) {
  comparison?.dispose();
  comparison = wanted && mountComparison(main, wanted.texts, bench.t);
  [element.hidden, shell.compared] = [wanted !== undefined, wanted];
  if (!wanted) return shell.draw();
  element.pause();
  shell.show(undefined);
}

/** Opens one of the page's own exercises, or the one in a link. @param {URLSearchParams} wanted */
async function setExercise(wanted) {
  const name = wanted.get('exercise');
  try {
    const task = name ? EXERCISES.find((known) => known.name === name)?.text : await sharedText(bench.t, wanted);
    if (task === undefined) throw new Error(bench.t('error.lesson', { name }));
    shell.exercise.open(task, name ? `exercise=${name}` : 'other');
    shell.show('exercise');
  } catch (error) {
    bench.scope.fail(isDiagnostic(error) ? explain(bench.t, error) : /** @type {Error} */ (error).message);
  }
}

function leaveExercise() {
  if (shell.exercise.isSet) shell.show(undefined);
  shell.exercise.close();
}

async function visit() {
  leaveExercise();
  const name = address().get('compare');
  const found = COMPARISONS.find((known) => known.name === name);
  compare(found && { ...found, origin: `compare=${name}` });
  if (address().has('exercise')) await setExercise(address());
  else if (name === null) await bench.visit(address());
  else if (!found) bench.scope.fail(bench.t('compare.unknown', { name }));
}

/** @param {Iterable<File>} files */
async function openFiles(files) {
  try {
    const read = await Promise.all([...files].map((file) => readFile(bench.t, file)));
    const [first] = read;
    if (!first) return;
    leaveExercise();
    if (read.some(({ name }) => /\.conf(\.\w+)?$/i.test(name))) {
      compare();
      bench.importConfiguration(read);
      return shell.show('script');
    }
    if (read.length > 1) {
      history.replaceState(null, '', '#');
      return compare({ origin: 'other', title: (t) => t('compare.title'), texts: read.map(({ text }) => text) });
    }
    compare();
    bench.adopt(first.text);
    if (bench.error) shell.show('script');
  } catch (error) {
    compare();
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
element.lang = usualLanguage();
bench.scope.addEventListener('language', () => {
  document.documentElement.lang = bench.t.language;
  comparison?.speak(bench.t);
});
dress();
document.body.replaceChildren(shell.header, main);

const opened = element.ready.then(() => bench.scope.engine && visit());
if (window.parent !== window) serveParent(element, opened);
addEventListener('hashchange', () => {
  dress();
  visit();
});

// A clicker works wherever the focus is, but for a field that is being typed in.
addEventListener('keydown', (event) => {
  if (comparison) return;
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
