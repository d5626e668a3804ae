// The text editor, with a run's errors and the results of its expects at their places.

import { autocompletion } from '@codemirror/autocomplete';
import { defaultKeymap, history, historyKeymap } from '@codemirror/commands';
import { setDiagnostics } from '@codemirror/lint';
import { EditorState, StateEffect, StateField } from '@codemirror/state';
import { Decoration, EditorView, keymap, lineNumbers } from '@codemirror/view';
import { completion, highlighting } from './language.js';

/** @import { Check, Diagnostic, Vocabulary } from '#core' */
/** @import { DecorationSet } from '@codemirror/view' */

/** @type {import('@codemirror/state').StateEffectType<DecorationSet>} */
const setMarks = StateEffect.define();
const marks = StateField.define({
  create: () => Decoration.none,
  update: (old, change) => change.effects.find((effect) => effect.is(setMarks))?.value ?? old.map(change.changes),
  provide: (field) => EditorView.decorations.from(field),
});

const theme = EditorView.theme({
  '&': { height: '100%', fontSize: '14px' },
  '.cm-scroller': { fontFamily: 'var(--mono)' },
  '.cm-content': { caretColor: 'var(--ink)' },
  '.cm-gutters': { background: 'var(--well)', color: 'var(--muted)', border: 'none' },
  '.cm-tooltip': { background: 'var(--card)', color: 'var(--ink)', border: '1px solid var(--line)' },
  '.present': { background: 'color-mix(in srgb, var(--hue-0) 10%, transparent)' },
  '.cm-line[data-result]::after': { content: 'attr(data-result)', marginLeft: '1ch', fontWeight: '700' },
  '.passed::after': { color: 'var(--ok)' },
  '.failed::after': { color: 'var(--bad)' },
});

/**
 * Dictation and text expanders insert several lines at once. Chromium does that piece by piece, and
 * CodeMirror, reading the pieces back from the DOM, drops line breaks.
 * @type {(event: InputEvent, view: EditorView) => boolean}
 */
function insertLines({ inputType, data }, view) {
  if (inputType !== 'insertText' || !data?.includes('\n')) return false;
  view.dispatch(view.state.replaceSelection(data), { userEvent: 'input.type', scrollIntoView: true });
  return true;
}

export class Editor {
  element = Object.assign(document.createElement('div'), { className: 'editor' });
  /** @type {number | undefined} */
  #opened;
  #extensions;

  /**
   * @param {object} owner
   * @param {string} owner.name
   * @param {() => Vocabulary[]} owner.vocabularies
   * @param {(text: string) => void} owner.onEdit hears of every keystroke, so the editor never holds what its owner lacks
   * @param {() => void} owner.onLeave
   */
  constructor({ name, vocabularies, onEdit, onLeave }) {
    const typed = EditorView.updateListener.of(({ transactions, state }) => {
      if (transactions.some((change) => change.docChanged && !change.isUserEvent('page'))) onEdit(state.doc.toString());
    });
    this.#extensions = [
      [lineNumbers(), history(), keymap.of([...defaultKeymap, ...historyKeymap]), EditorView.lineWrapping],
      [highlighting, autocompletion({ override: [completion(vocabularies)] }), marks, theme, typed],
      EditorView.contentAttributes.of({ 'aria-label': name, tabindex: '0' }),
      EditorView.domEventHandlers({ blur: () => queueMicrotask(onLeave), beforeinput: insertLines }),
    ];
    // In a shadow root CodeMirror adopts its styles, which a strict policy allows.
    const root = this.element.attachShadow({ mode: 'open' });
    this.view = new EditorView({ root, parent: root });
  }

  /** Undo goes back to the text as it was `opened`, and never into another. @type {(text: string, opened: number) => void} */
  show(text, opened) {
    if (opened !== this.#opened) this.view.setState(EditorState.create({ doc: text, extensions: this.#extensions }));
    this.#opened = opened;
    const old = this.view.state.doc.toString();
    const wanted = text.replace(/\r\n?/g, '\n');
    if (old === wanted) return;
    let from = 0;
    while (from < old.length && old[from] === wanted[from]) from++;
    const changes = { from, to: old.length, insert: wanted.slice(from) };
    this.view.dispatch({ changes, userEvent: 'page', effects: EditorView.scrollIntoView(from) });
  }

  /** @param {{ error: Diagnostic | undefined, checks: Check[], line: number }} results */
  mark({ error, checks, line }) {
    const { doc } = this.view.state;
    /** @type {(number: number, attributes: Record<string, string>) => import('@codemirror/state').Range<Decoration>[]} */
    const mark = (number, attributes) =>
      number >= 1 && number <= doc.lines ? [Decoration.line({ attributes }).range(doc.line(number).from)] : [];
    const results = checks.flatMap(({ line, ok, actual }) =>
      mark(line, { class: ok ? 'passed' : 'failed', 'data-result': ok ? '✓' : `✕ ${actual.slice(-60)}` }),
    );
    const faults = (error && error.span.line <= doc.lines ? [error] : []).map(({ span, message }) => {
      const { from, text } = doc.line(span.line);
      // A span counts characters, and the editor UTF-16 units.
      const offset = (/** @type {number} */ characters) => from + [...text].slice(0, characters).join('').length;
      return {
        from: offset(span.column - 1),
        to: offset(span.column - 1 + span.length),
        severity: /** @type {const} */ ('error'),
        message,
      };
    });
    const effects = setMarks.of(Decoration.set([...results, ...mark(line, { class: 'present' })], true));
    this.view.dispatch({ effects }, setDiagnostics(this.view.state, faults));
  }
}
