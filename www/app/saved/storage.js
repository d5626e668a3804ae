// The browser's storage. What the browser refuses to take is held in memory, and is known to be unsaved.

const PREFIX = 'walscope.1.';

/** A sandboxed frame has no storage, and a full one takes no more. @template T @param {() => T} use */
function withStorage(use) {
  try {
    return use();
  } catch {
    return undefined;
  }
}

/** Each entry as it was last parsed, so that listing all work at every keystroke stays cheap. @type {Map<string, { json: string | undefined, value: unknown }>} */
const parsed = new Map();

/** Nothing, for an entry that is missing or damaged. @param {string} name @returns {unknown} */
export function recall(name) {
  const json = withStorage(() => localStorage.getItem(PREFIX + name)) ?? undefined;
  if (parsed.get(name)?.json !== json) parsed.set(name, { json, value: withStorage(() => JSON.parse(json ?? '')) });
  return parsed.get(name)?.value;
}

/** Returns whether it was stored. By itself it is for preferences, whose loss needs no warning. @type {(name: string, value: unknown) => boolean} */
export const remember = (name, value) =>
  withStorage(() => {
    localStorage.setItem(PREFIX + name, JSON.stringify(value));
    return true;
  }) ?? false;

/** What someone has made. It dispatches `change` after a write, whether by this tab or by another. */
class Store extends EventTarget {
  /** @type {Map<string, unknown>} */
  #unsaved = new Map();
  /** For each of those, the stored value that it is to replace. @type {Map<string, unknown>} */
  #replaces = new Map();

  constructor() {
    super();
    addEventListener('storage', () => this.#changed());
    addEventListener('beforeunload', (event) => this.hasUnsaved && event.preventDefault());
  }

  #changed() {
    this.dispatchEvent(new Event('change'));
  }

  /** Each write is another try for all that is unsaved, unless another tab has stored that meanwhile. */
  #flush() {
    for (const [name, value] of this.#unsaved) {
      if (recall(name) === this.#replaces.get(name) && remember(name, value)) this.#unsaved.delete(name);
    }
    this.#changed();
  }

  get hasUnsaved() {
    return this.#unsaved.size > 0;
  }

  /** @param {string} name */
  isUnsaved(name) {
    return this.#unsaved.has(name);
  }

  /** @param {string} name */
  read(name) {
    return this.#unsaved.get(name) ?? recall(name);
  }

  /** @type {(name: string, value: unknown) => void} */
  write(name, value) {
    if (!this.#unsaved.has(name)) this.#replaces.set(name, recall(name));
    this.#unsaved.set(name, value);
    this.#flush();
  }

  /** @param {string} name */
  remove(name) {
    this.#unsaved.delete(name);
    withStorage(() => localStorage.removeItem(PREFIX + name));
    this.#flush();
  }

  /** The names that begin with `start`, without it. @param {string} start */
  names(start) {
    const keys = [
      ...(withStorage(() => Object.keys(localStorage)) ?? []),
      ...[...this.#unsaved.keys()].map((name) => PREFIX + name),
    ];
    return [...new Set(keys)]
      .filter((key) => key.startsWith(PREFIX + start))
      .map((key) => key.slice((PREFIX + start).length));
  }
}

export const store = new Store();
