// Which language to speak, and getting its translation: see docs/languages.md.

import { createWording } from './wording.js';

/** Each translation's script adds itself here, whether it runs before this one or after. */
globalThis.walscopeTranslations ??= {};
const translations = globalThis.walscopeTranslations;

/** Known only while the script first runs. It is empty if the script is inline or a module. */
const home = /** @type {HTMLScriptElement | null} */ (document.currentScript)?.src;

/** @type {Record<string, Promise<unknown>>} */
const loads = {};

/** A classic script, since file:// allows neither a fetch nor a module. @param {string} language */
let load = (language) =>
  new Promise((resolve) => {
    if (!home) return resolve(undefined);
    const src = new URL(`walscope.${language}.js`, home).href;
    document.head.append(Object.assign(document.createElement('script'), { src, onload: resolve, onerror: resolve }));
  });

/** The full page has all of them inside it. @param {() => Promise<typeof translations>} unpack */
export function keepTranslationsIn(unpack) {
  load = async () => Object.assign(translations, await unpack());
}

/** `zh-CN` and `zh-Hans` are written alike, and `zh-TW` is not. @param {string} tag */
function writing(tag) {
  try {
    const { language, script } = new Intl.Locale(tag).maximize();
    return `${language}-${script}`;
  } catch {
    return tag;
  }
}

/** The first of the wanted languages that walscope has. @param {readonly string[]} wanted */
export function chooseLanguage(wanted) {
  for (const tag of wanted) {
    // The first use of `Intl` takes half a frame, and English needs none.
    if (/^en(-|$)/i.test(tag)) break;
    const language = Object.keys(TRANSLATED).find((known) => writing(known) === writing(tag));
    if (language) return language;
  }
  return 'en';
}

/** The nearest `lang`, also outside a shadow root. @type {(element: Element | undefined) => string | undefined} */
const langOf = (element) =>
  element &&
  (element.closest('[lang]')?.getAttribute('lang') ?? langOf(/** @type {ShadowRoot} */ (element.getRootNode()).host));

/** The wording for an element: English, if its language's file cannot be had. @param {Element} element */
export async function wordingFor(element) {
  const lang = langOf(element);
  const language = chooseLanguage(lang ? [lang] : navigator.languages);
  if (language !== 'en' && !translations[language]) {
    loads[language] ??= load(language).catch(() => {});
    await loads[language];
  }
  return translations[language] ? createWording(language, translations[language]) : createWording();
}
