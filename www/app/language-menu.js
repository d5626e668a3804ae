// The page's language: the fragment's, else the one last chosen from the menu, else the browser's.

import { html } from 'lit';
import { live } from 'lit/directives/live.js';
import { chooseLanguage, translations } from '../messages/languages.js';
import { recall, remember } from './storage.js';

/** @import { Wording } from '../messages/wording.js' */

/** The language when the fragment names none. */
export function usualLanguage() {
  const chosen = recall('language');
  return chooseLanguage(typeof chosen === 'string' ? [chosen] : navigator.languages);
}

/** Each language goes by its own name, so that a reader can find it from any other. @type {(t: Wording, element: HTMLElement) => unknown} */
export function languageMenu(t, element) {
  const choose = (/** @type {Event} */ event) => {
    const select = /** @type {HTMLSelectElement} */ (event.target);
    element.lang = select.value;
    remember('language', select.value);
    // Otherwise a reload would bring the fragment's language back.
    const kept = location.hash.slice(1).split('&');
    if (kept.some((part) => part.startsWith('lang=')))
      history.replaceState(null, '', `#${kept.filter((part) => !part.startsWith('lang=')).join('&')}`);
    // After a pick with the mouse, the clicker is the lesson's again.
    if (!select.matches(':focus-visible') || select.matches(':hover')) select.blur();
  };
  return html`<select class="language" aria-label=${t('page.language')} @change=${choose}>
    ${Object.entries({ en: { name: 'English' }, ...translations }).map(
      ([language, { name }]) =>
        html`<option value=${language} lang=${language} .selected=${live(language === t.language)}>${name}</option>`,
    )}
  </select>`;
}
