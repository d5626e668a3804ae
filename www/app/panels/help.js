// The keys, and the manual. The manual is inside the page, so that it is there with no network.

import { html, render } from 'lit';
import { unsafeHTML } from 'lit/directives/unsafe-html.js';
import { manual } from '#build/manual.js';

/** @import { Workbench } from '../workbench.js' */

export class HelpPanel {
  element = Object.assign(document.createElement('div'), { className: 'manual' });
  #page = 'teaching.md';

  /** @param {Workbench} bench */
  constructor(bench) {
    this.bench = bench;
    this.element.addEventListener('click', (event) => {
      const target = /** @type {Element} */ (event.target).closest('a')?.getAttribute('href');
      if (!target || target.startsWith('http')) return;
      event.preventDefault();
      const page = target.replace(/#.*/, '');
      if (!Object.hasOwn(manual, page)) return;
      this.#page = page;
      this.update();
      this.element.scrollIntoView();
    });
  }

  update() {
    const { t } = this.bench;
    const links = ['teaching', 'scenarios', 'embedding', 'fidelity'].map(
      (name) => html`<a href="${name}.md">${t(`help.${name}`)}</a>`,
    );
    // This HTML is the project's own docs, made at build time.
    render(
      html`<nav class="bar" aria-label=${t('panel.help')}>${links}</nav><article lang="en">${unsafeHTML(manual[this.#page] ?? '')}</article>`,
      this.element,
    );
  }
}
