/** The full page's whole script, as the function that the build wraps it in. */
declare function walscopePage(): void;

/** The languages in messages/, which the build fills in. */
declare const TRANSLATED: string[];

/** The translations that have been loaded, by language. */
declare var walscopeTranslations: Record<string, import('./wording.js').Translation>;

// The build loads style sheets as text.
declare module '*.css' {
  const text: string;
  export default text;
}

// What is used of gifenc, which ships no types.
declare module 'gifenc' {
  type Palette = number[][];
  export function quantize(rgba: Uint8Array, colours: number): Palette;
  export function applyPalette(rgba: Uint8ClampedArray, palette: Palette): Uint8Array;
  export function GIFEncoder(): {
    writeFrame(indices: Uint8Array, width: number, height: number, options: object): void;
    finish(): void;
    bytes(): Uint8Array;
  };
}
