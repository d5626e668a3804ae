// The search writes its stories in English, so that they stand alone as files. This reads their
// sentences back into messages, to show them in the viewer's language.

import sentences from '../messages/en/story.json' with { type: 'json' };

/** @import { Wording } from '../messages/wording.js' */

const PATTERNS = Object.entries(sentences).map(([key, english]) => {
  const source = english.replaceAll('.', '\\.').replace('{nodes}', '(?<nodes>.+)');
  return { key, pattern: new RegExp(`^${source.replace(/\{(\w+)\}/g, '(?<$1>\\S+)')}$`) };
});

/** Whether a scenario with this title is one of the search's. @param {string | undefined} title */
export const isStory = (title) =>
  Object.entries(sentences).some(([key, english]) => key.includes('title') && english === title);

/** @type {(t: Wording, caption: string) => string} */
export function retell(t, caption) {
  const translate = (/** @type {string} */ sentence) => {
    const { key, pattern } = PATTERNS.find(({ pattern }) => pattern.test(sentence)) ?? {};
    const values = pattern?.exec(sentence)?.groups;
    return key ? t(key, { ...values, nodes: t.list(values?.nodes?.split(' and ') ?? []) }) : sentence;
  };
  return caption
    .split(/(?<=\.) /)
    .map(translate)
    .join(' ');
}
