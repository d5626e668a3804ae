/** The full page's first script, as the function that the build wraps it in. */
declare function walscopePage(): void;

/** The languages in messages/ with their own names, which the build fills in. */
declare const TRANSLATED: Record<string, string>;

/** The page's second script: the core, packed. */
declare var walscopeCore: string;

/** The page's last script. An export has no book. */
declare var walscopeExtras: {
  packs: { book?: string; manual: string; translations: string; gif: string };
  editor: () => typeof import('./app/panels/editor.js');
};

/** The translations that have been loaded, by language. */
declare var walscopeTranslations: Record<string, import('./messages/wording.js').Translation>;

/** The exercises, and the translations of what only they say. They stand before the page's script. */
declare var walscopeExercises: {
  files: { file: string; title: string; text: string }[];
  captions: Record<string, Record<string, string>>;
};

// The build loads style sheets as text.
declare module '*.css' {
  const text: string;
  export default text;
}
