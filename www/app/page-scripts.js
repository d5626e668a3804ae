// How the scripts of a full page are put together, by the build and by an export alike.

/** JSON that no script element can end inside. @param {unknown} value */
export const scriptSafe = (value) => JSON.stringify(value).replaceAll('<', '\\u003c');

/**
 * The first has all that a first frame needs. `page` and `editor` are functions, or their sources.
 * @type {(page: unknown, exercises: typeof walscopeExercises, editor: unknown, packs: typeof walscopeExtras.packs) => string[]}
 */
export const pageScripts = (page, exercises, editor, packs) => [
  `globalThis.walscopeExercises=${scriptSafe(exercises)};(${page})();`,
  `globalThis.walscopeExtras={packs:${scriptSafe(packs)},editor:${editor}};`,
];

/** @param {string[]} scripts */
export const inElements = (scripts) => scripts.map((script) => `<script>${script}</script>`).join('');
