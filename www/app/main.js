// The entry of the full page.

import { sharedStyles, WalScope } from '../element/element.js';
import { AddressBar, address } from './address-bar.js';
import { serveParent } from './framed.js';
import { applyLooks } from './looks.js';
import pageStyles from './page.css';
import { Page } from './page.js';
import { Shell } from './shell.js';

const element = new WalScope();
const page = new Page(element);
const shell = new Shell(page);
const addressBar = new AddressBar(page);

const styles = new CSSStyleSheet();
styles.replaceSync(pageStyles);
document.adoptedStyleSheets = [sharedStyles(), styles];
applyLooks(page, address());
document.body.replaceChildren(...shell.parts);

const visit = () => page.controller.engine && addressBar.visit();
const opened = element.ready.then(visit);
if (window.parent !== window) serveParent(element, opened);
// Unlike `hashchange`, it comes before anything else can see the new address.
addEventListener('popstate', () => {
  applyLooks(page, address());
  visit();
});

// A clicker works wherever the focus is.
addEventListener('keydown', (event) => {
  if (event.target !== element && !event.defaultPrevented) page.controller.screen.input.handleKey(event);
});
addEventListener('dragover', (event) => event.dataTransfer?.types.includes('Files') && event.preventDefault());
addEventListener(
  'drop',
  (event) => {
    if (!event.dataTransfer?.files.length) return;
    event.preventDefault();
    event.stopPropagation();
    shell.openFiles(event.dataTransfer.files);
  },
  { capture: true },
);
