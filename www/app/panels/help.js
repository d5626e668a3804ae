// The keys, and the manual. The manual is inside the page, so that it is there with no network.

import { html, render } from 'lit-html';
import { unsafeHTML } from 'lit-html/directives/unsafe-html.js';
import { unpackJson } from '../../content/extras.js';

/** @import { Page } from '../page.js' */

export class HelpPanel {
  element = Object.assign(document.createElement('div'), { className: 'manual' });
  /** The HTML of each page. @type {Record<string, string> | undefined} */
  #manual;

  /** @param {Page} page */
  constructor(page) {
    this.page = page;
    this.element.addEventListener('click', (event) => {
      const target = /** @type {Element} */ (event.target).closest('a')?.getAttribute('href');
      if (!target || target.startsWith('http')) return;
      event.preventDefault();
      const file = target.replace(/#.*/, '');
      if (!Object.hasOwn(this.#manual ?? {}, file)) return;
      page.setOptions({ help: file });
      this.element.scrollIntoView();
    });
  }

  async update() {
    this.#manual ??= /** @type {Record<string, string>} */ (await unpackJson('manual'));
    const manual = this.#manual;
    const { t, options } = this.page;
    const file = options.help && Object.hasOwn(manual, options.help) ? options.help : 'teaching.md';
    const links = ['teaching', 'scenarios', 'embedding', 'fidelity'].map(
      (name) => html`<a href="${name}.md">${t(`help.${name}`)}</a>`,
    );
    // This HTML is the project's own docs, made at build time.
    render(
      html`<nav class="bar" aria-label=${t('panel.help')}>${links}</nav><article lang="en">${unsafeHTML(manual[file])}</article>`,
      this.element,
    );
  }
}
