// Reads the translations in www/messages, and holds them against the English: see docs/languages.md.

import { createHash } from 'node:crypto';
import { readdirSync, readFileSync } from 'node:fs';
import path from 'node:path';
import { scriptSafe } from '../www/app/page-scripts.js';
import { root } from './shell.js';

/** @import { Catalogue, Translation } from '../www/messages/wording.js' */

/** @type {(...parts: string[]) => string} */
const at = (...parts) => path.join(root, 'www', ...parts);

/** @type {(...parts: string[]) => any} */
const readMessages = (...parts) => JSON.parse(readFileSync(at('messages', ...parts), 'utf8'));

/** The files as they are written, by language. @returns {[string, Translation][]} */
export const readTranslations = () =>
  readdirSync(at('messages'))
    .filter((file) => file.endsWith('.json'))
    .sort()
    .map((file) => [path.basename(file, '.json'), readMessages(file)]);

/** A translation's key holds a hash of the English, so that a change to the English shows. @type {(key: string, text: string) => string} */
const stamp = (key, text) => `${key}#${createHash('sha256').update(text).digest('hex').slice(0, 4)}`;

/** What there is to translate: the English, under the keys that a translation has to use. */
export function readEnglish(isWanted = (/** @type {string} */ _file) => true) {
  const entries = readdirSync(at('messages', 'en')).flatMap((file) => Object.entries(readMessages('en', file)));
  const scenarios = readdirSync(at(), { recursive: true, encoding: 'utf8' }).filter(
    (file) => file.endsWith('.scenario') && isWanted(file),
  );
  // The playground's text is in lessons.js.
  const texts = ['content/lessons.js', ...scenarios.sort()].map((file) => readFileSync(at(file), 'utf8'));
  const quoted = texts.flatMap((text) => [...text.matchAll(/(?:^|`)(?:title|say|outcome) +'((?:[^'\n]|'')*)'/gm)]);
  const knobs = texts.flatMap((text) => [...text.matchAll(/^knob +(\w+)(?!.*# vary)/gm)]);
  const hints = texts.flatMap((text) => [...text.matchAll(/^# hint (.+)/gm)]);
  const captions = [...quoted, ...knobs, ...hints].map(([, text]) => text.replaceAll("''", "'")).filter(Boolean);
  return {
    /** @type {Catalogue} */
    messages: Object.fromEntries(entries.map(([key, text]) => [stamp(key, text), text])),
    /** @type {Catalogue} */
    captions: Object.fromEntries(captions.map((text) => [text, text])),
  };
}

/** A translation as the element takes it: stale messages are left out. @type {(translation: Translation, more?: Catalogue) => Translation} `more`: further captions */
export function currentTranslation({ name, messages, captions }, more = {}) {
  const english = readEnglish().messages;
  const current = Object.entries(messages).flatMap(([key, text]) =>
    key in english ? [[key.split('#')[0], text]] : [],
  );
  return { name, messages: Object.fromEntries(current), captions: { ...more, ...captions } };
}

/** Parts a translation into the captions that only exercises have, and the rest. @param {Translation} translation */
export function withoutExercises(translation) {
  const elsewhere = readEnglish((file) => !file.includes('exercises')).captions;
  const those = (/** @type {boolean} */ areElsewhere) =>
    Object.fromEntries(
      Object.entries(translation.captions).filter(([english]) => english in elsewhere === areElsewhere),
    );
  return { rest: { ...translation, captions: those(true) }, ofExercises: those(false) };
}

/** A script with its other characters as escapes. @param {string} script */
export const inAscii = (script) =>
  script.replace(/[\u0080-\uffff]/g, (character) => `\\u${character.charCodeAt(0).toString(16).padStart(4, '0')}`);

/** A classic script that offers a translation to the element. @type {(language: string, translation: Translation) => string} */
export function translationScript(language, translation) {
  // In ASCII, it reads the same whatever the page's encoding, and cannot end an inline script.
  const json = inAscii(scriptSafe(translation));
  return `(globalThis.walscopeTranslations??={})[${JSON.stringify(language)}]=${json};\n`;
}

/** @param {string} text */
const placeholders = (text) => [...new Set(text.match(/\{\w+\}/g))].sort().join(' ') || 'no placeholder';

/** What has to be done to a translation, a line for each entry. @param {Translation} translation */
export function faultsOf(translation, english = readEnglish()) {
  return /** @type {const} */ (['messages', 'captions']).flatMap((part) => {
    const [wanted, given] = [english[part], translation[part]];
    const faults = Object.entries(wanted).flatMap(([key, text]) => {
      if (!given[key]) return `add to "${part}", translated: ${JSON.stringify(key)}: ${JSON.stringify(text)}`;
      if (placeholders(given[key]) === placeholders(text)) return [];
      return `correct in "${part}": ${JSON.stringify(key)} has ${placeholders(given[key])}, and needs ${placeholders(text)}`;
    });
    const stale = Object.keys(given).filter((key) => !Object.hasOwn(wanted, key));
    return [
      ...faults,
      ...stale.map((key) => `remove from "${part}", as its English has changed or gone: ${JSON.stringify(key)}`),
    ];
  });
}
