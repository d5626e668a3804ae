// How the scripts of a full page are put together, by the build and by an export alike.

/** JSON that no script element can end inside. @param {unknown} value */
export const scriptSafe = (value) => JSON.stringify(value).replaceAll('<', '\\u003c');

/**
 * In the order in which they are needed. `page` and `editor` are functions, or their sources.
 * @param {{ page: unknown, exercises: typeof walscopeExercises, core: string, editor: unknown, packs: typeof walscopeExtras.packs }} parts
 */
export const pageScripts = ({ page, exercises, core, editor, packs }) => [
  `globalThis.walscopeExercises=${scriptSafe(exercises)};(${page})();`,
  `globalThis.walscopeCore=${scriptSafe(core)};dispatchEvent(new Event('walscope-core'));`,
  `globalThis.walscopeExtras={packs:${scriptSafe(packs)},editor:${editor}};`,
];

/** @param {string[]} scripts */
export const inElements = (scripts) => scripts.map((script) => `<script>${script}</script>`).join('');
