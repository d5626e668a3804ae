// Real host names are long, and differ in the middle or at the end. Cutting them short would make
// them all alike, so what they have in common goes first.

import { fit, widthOf } from './text.js';

/** @import { Font } from './text.js' */

/** Ever shorter forms of all the names. In each, no two are alike. @param {string[]} names */
function formsOf(names) {
  const hosts = names.map((name) => name.split('.')[0]);
  const differing = (/** @type {string[]} */ texts) => {
    const words = texts.map((text) => text.split(/[-._]/));
    const isShared = (/** @type {string} */ word, /** @type {number} */ at) => words.every((own) => own[at] === word);
    return words.map((own) => own.filter((word, at) => !isShared(word, at)).join('-'));
  };
  const areDistinct = (/** @type {string[]} */ form) => !form.includes('') && new Set(form).size === names.length;
  return [names, hosts, differing(names), differing(hosts)].filter(areDistinct);
}

/**
 * The fullest form of a node's name that fits, in the largest of `sizes` that it fits in.
 * @type {(nodes: { name: string }[], id: number, width: number, sizes: number[]) => { text: string } & Font}
 */
export function nameWithin(nodes, id, width, sizes) {
  const { name } = nodes[id];
  if (widthOf(name, { size: sizes[0] }) <= width) return { text: name, size: sizes[0] };
  const forms = formsOf(nodes.map((node) => node.name)).map((form) => form[id]);
  const all = forms.flatMap((text) => sizes.map((size) => ({ text, size })));
  const least = all[all.length - 1];
  const backwards = (/** @type {string} */ text) => [...text].reverse().join('');
  return (
    all.find((font) => widthOf(font.text, font) <= width) ?? {
      ...least,
      text: backwards(fit(backwards(least.text), width, least)),
    }
  );
}
