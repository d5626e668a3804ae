// The entry of the full page.

import { unpackJson } from '../content/extras.js';
import { sharedStyles, WalScope } from '../element/element.js';
import { keepTranslationsIn } from '../messages/languages.js';
import { PAGE_MESSAGES } from '../messages/page.js';
import { addMessages } from '../messages/wording.js';
import { isReading, sourceIn } from './address.js';
import { AddressBar, address } from './address-bar.js';
import clusterStyles from './cluster/cluster.css';
import { foldersIn } from './cluster/given.js';
import { paintFirst } from './core.js';
import { serveParent } from './framed.js';
import homeworkStyles from './homework/homework.css';
import { applyLooks } from './looks.js';
import { findOpening, showOpening } from './opening.js';
import pageStyles from './page.css';
import { Page } from './page.js';
import proseStyles from './reading/prose.css';
import readingStyles from './reading/reading.css';
import { Shell } from './shell.js';

addMessages(PAGE_MESSAGES);
keepTranslationsIn(async () => {
  const all = /** @type {typeof walscopeTranslations} */ (await unpackJson('translations'));
  for (const [language, captions] of Object.entries(walscopeExercises.captions))
    Object.assign(all[language].captions, captions);
  return all;
});
const element = new WalScope();
const page = new Page(element);
// The address is written before the page is drawn, which reads its entry in the history.
const addressBar = new AddressBar(page);
const shell = new Shell(page);

const styles = new CSSStyleSheet();
styles.replaceSync(pageStyles + proseStyles + readingStyles + homeworkStyles + clusterStyles);
document.adoptedStyleSheets = [sharedStyles(), styles];
applyLooks(page, address());
document.body.replaceChildren(...shell.parts);

const opening = findOpening(page, address());
if (opening) {
  shell.drawEmptyBar();
  showOpening(page, opening);
}
if (opening || isReading(sourceIn(address()))) paintFirst();

const opened = addressBar.visit();
if (window.parent !== window) serveParent(element, opened);
// Unlike `hashchange`, it comes before anything else can see the new address.
addEventListener('popstate', () => {
  applyLooks(page, address());
  addressBar.visit();
});
addEventListener('click', (event) => {
  const link = event.target instanceof Element ? event.target.closest('a[href^="#"]') : null;
  if (!link || event.defaultPrevented || event.ctrlKey || event.metaKey || event.shiftKey || event.altKey) return;
  event.preventDefault();
  addressBar.follow(link.getAttribute('href') ?? '');
});

// A clicker works wherever the focus is.
addEventListener('keydown', (event) => {
  if (page.document?.isReading) return;
  const [target, keeper] = page.document?.comparison
    ? [page.comparison.host, page.comparison]
    : [element, page.controller.screen.input];
  if (event.target !== target && !event.defaultPrevented) keeper.handleKey(event);
});
addEventListener('dragover', (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
addEventListener(
  'drop',
  (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    shell.openFiles(event.dataTransfer.files, foldersIn(event.dataTransfer));
  },
  { capture: true },
);
