// The scenario that the page has open: where it came from, its edits, and keeping them.

import { findLesson, LESSONS, PLAYGROUND } from '../content/lessons.js';
import { isDiagnostic } from '../element/controller.js';
import { scopeOf } from '../element/element.js';
import { explain } from '../element/screen.js';
import { goToPlace, sharedText } from './address.js';
import { bakedCourse } from './exports/html.js';
import { findWork, saveWork } from './storage.js';

/** @import { Diagnostic } from '#core' */
/** @import { WalScope } from '../element/element.js' */

/** It dispatches `change` when the text or its origin changes. */
export class Workbench extends EventTarget {
  /** The text in the editor. While it has an error, the stage keeps the last one that had none. */
  text = '';
  /** @type {Diagnostic | undefined} */
  error;
  /** Which entry of the menu it is, as a fragment: `lesson=NAME`, `work=ID`, ... */
  origin = '';
  /** The scenarios that were baked into this page, if any. */
  course = bakedCourse();
  /** The text on the stage; none before the first is opened. @type {string | undefined} */
  #played;
  #typed = false;
  #visits = 0;

  /** @param {WalScope} element */
  constructor(element) {
    super();
    this.element = element;
    this.scope = Object.assign(scopeOf(element), { hosted: true });
    this.scope.addEventListener('frame', () => {
      const text = this.scope.player?.text;
      if (text === undefined || this.#played === undefined || text === this.#played) return;
      [this.#played, this.text, this.error] = [text, text, undefined];
      this.#save();
    });
  }

  get t() {
    return this.scope.screen.t;
  }

  get title() {
    return this.scope.screen.translate(this.scope.player?.outline.title ?? '') || this.t('page.untitled');
  }

  /** The lesson's name, while the text is still the lesson's. */
  get lesson() {
    return LESSONS.find(({ text }) => text === this.text)?.name;
  }

  /** @param {URLSearchParams} address */
  #textAt(address) {
    const [lesson, id, part] = ['lesson', 'work', 'part'].map((name) => address.get(name));
    const work = id === null ? undefined : findWork(id);
    this.#typed = work?.typed ?? false;
    if (address.has('s')) return sharedText(this.t, address);
    if (id !== null && !work) throw new Error(this.t('page.no_work'));
    if (lesson !== null && !findLesson(lesson)) throw new Error(this.t('error.lesson', { name: lesson }));
    return (
      work?.text ??
      findLesson(lesson ?? '')?.text ??
      (this.course[Number(part) - 1] ?? this.course[0])?.text ??
      PLAYGROUND
    );
  }

  /** Opens what a fragment names. @param {URLSearchParams} address */
  async visit(address) {
    const visit = ++this.#visits;
    const kind = ['lesson', 'work', 'part'].find((name) => address.has(name));
    const origin = kind
      ? `${kind}=${address.get(kind)}`
      : address.has('s')
        ? 'other'
        : this.course.length
          ? 'part=1'
          : '';
    try {
      const text = await this.#textAt(address);
      if (visit !== this.#visits) return;
      this.open(text, origin);
    } catch (error) {
      return this.scope.fail(/** @type {Error} */ (error).message);
    }
    this.scope.act((player) => {
      if (address.has('step') || address.has('t')) goToPlace(player, address);
      else if (this.text === PLAYGROUND) player.runOn();
      else if (!address.has('embed')) player.playStep(1);
      if (address.has('autoplay') && !player.still) player.play();
    });
  }

  /** @type {(text: string, origin: string) => void} */
  open(text, origin) {
    [this.text, this.#played, this.origin] = [text, text, origin];
    this.element.scenario = text;
    this.error = this.scope.error;
    this.dispatchEvent(new Event('change'));
  }

  /** Opens a text from a file, as a new piece of work. @param {string} text */
  adopt(text) {
    this.open(text, 'other');
    this.#typed = true;
    this.#save();
  }

  /**
   * Opens a cluster with the settings of configuration files. Throws an `Error` for the viewer.
   * @param {{ name: string, text: string }[]} files
   */
  importConfiguration(files) {
    let text;
    try {
      text = this.scope.engine?.importConfiguration(
        files.map(({ name }) => name),
        files.map(({ text }) => text),
      );
    } catch (error) {
      if (!Array.isArray(error)) throw error;
      throw new Error(`${files[error[0]].name}: ${explain(this.t, error[1])}`);
    }
    if (text !== undefined) this.adopt(text);
  }

  /** Takes the editor's text, and keeps the place on the stage. @param {string} text */
  edit(text) {
    if (text === this.text) return;
    [this.text, this.error, this.#typed] = [text, undefined, true];
    if (!this.scope.player) {
      this.open(text, this.origin);
    } else {
      this.scope.act((player) => {
        try {
          player.edit(text);
          this.#played = text;
        } catch (error) {
          if (!isDiagnostic(error)) throw error;
          this.error = error;
        }
      });
    }
    this.#save();
  }

  /** Puts a `say` or an `expect` in at the playhead, and keeps the later lines. @param {string} statement */
  insert(statement) {
    const text = this.error ? undefined : this.scope.player?.simulation.textWith(statement);
    const time = this.scope.screen.snapshot?.time;
    if (text === undefined || time === undefined) return;
    this.edit(text);
    this.scope.act((player) => player.seekTime(Math.floor(time)));
  }

  #save() {
    const id = this.origin.startsWith('work=') ? this.origin.slice(5) : Date.now().toString(36);
    const work = { id, title: this.title, text: this.text, saved: Date.now(), typed: this.#typed };
    const framed = window.parent !== window;
    if (!framed && saveWork(work) && this.origin !== `work=${id}`) {
      this.origin = `work=${id}`;
      history.replaceState(null, '', `#${this.origin}`);
    }
    this.dispatchEvent(new Event('change'));
  }
}
