// Draws the page around the element: a bar above it, and one panel beside it. Nothing covers the stage.

import { html, nothing, render } from 'lit-html';
import { openFiles } from './authoring.js';
import { Bar, nextLesson } from './bar.js';
import { IS_EXPORTED } from './documents.js';
import { saveScenario } from './files.js';
import { takeHomework } from './homework/dropped.js';
import { CheckPanel } from './panels/check.js';
import { CommitPanel } from './panels/commit.js';
import { ExercisePanel } from './panels/exercise.js';
import { HelpPanel } from './panels/help.js';
import { ScriptPanel } from './panels/script.js';
import { SharePanel } from './panels/share.js';
import { ViewsPanel } from './panels/views.js';
import { WorkPanel } from './panels/work.js';
import { Reader } from './reading/reader.js';
import { store } from './saved/storage.js';

/** @import { Page } from './page.js' */

/**
 * A panel draws the page's place, and keeps nothing that the place does not say.
 * @typedef {object} Panel
 * @property {HTMLElement} element
 * @property {() => void} update
 * @property {() => void} [close] stops work that only it needs
 * @property {() => boolean} [isOffered] whether the bar has its button
 */

/** While the run plays, an open panel is drawn this often, in milliseconds. */
const PANEL_INTERVAL = 200;

export class Shell {
  #bar;
  #reader;
  #notices = Object.assign(document.createElement('section'), { className: 'notices' });
  #main = document.createElement('main');
  #aside = Object.assign(document.createElement('aside'), { hidden: true });
  #page;
  /** @type {Map<string | undefined, Panel>} */
  #panels;
  /** @type {Panel | undefined} */
  #open;
  /** What the bar last showed of things that a frame can change. */
  #drawn = '';
  #opened = 0;
  /** Why the last files could not be opened. */
  #refusal = '';
  #timer = 0;

  /** @param {Page} page */
  constructor(page) {
    this.#page = page;
    const panels = {
      exercise: new ExercisePanel(page),
      work: new WorkPanel(page),
      script: new ScriptPanel(page, (files) => this.openFiles(files)),
      views: new ViewsPanel(page),
      commits: new CommitPanel(page),
      check: new CheckPanel(page),
      share: new SharePanel(page),
      help: new HelpPanel(page),
    };
    this.#panels = new Map(Object.entries(panels));
    this.#bar = new Bar(page);
    this.#reader = new Reader(page);
    this.parts = [this.#bar.element, this.#notices, this.#main];
    this.#main.append(page.element, this.#aside, this.#reader.element);
    page.addEventListener('change', () => this.#draw());
    page.addEventListener('files', (event) => this.openFiles(/** @type {CustomEvent} */ (event).detail));
    page.addEventListener('frame', () => this.#afterFrame());
    page.controller.addEventListener('language', () => {
      document.documentElement.lang = page.t.language;
      if (page.opened > 0) this.#draw();
    });
  }

  /** @type {(files: Iterable<File>, entries?: FileSystemEntry[]) => Promise<void>} */
  async openFiles([...files], entries) {
    await this.#page.element.ready;
    try {
      if (entries || !(await takeHomework(this.#page, files))) await openFiles(this.#page, files, entries);
    } catch (error) {
      this.#refusal = /** @type {Error} */ (error).message;
      this.#draw();
    }
  }

  /** Before anything is open, so that the stage has its final place. */
  drawEmptyBar() {
    this.#bar.draw([]);
  }

  get #outlook() {
    const { panel, player } = this.#page;
    return `${panel} ${Boolean(player?.take)} ${nextLesson(this.#page)?.name}`;
  }

  #afterFrame() {
    if (this.#page.opened === 0) return;
    if (this.#outlook !== this.#drawn) this.#draw();
    else if (!this.#page.player?.busy) this.#updatePanel();
    else if (this.#open) this.#timer ||= window.setTimeout(() => this.#updatePanel(), PANEL_INTERVAL);
  }

  #updatePanel() {
    clearTimeout(this.#timer);
    this.#timer = 0;
    this.#open?.update();
  }

  #draw() {
    const page = this.#page;
    this.#drawn = this.#outlook;
    if (page.opened !== this.#opened) this.#takeUpDocument();
    this.#bar.draw(this.#offered);
    this.#notices.ariaLabel = page.t('page.notices');
    render(this.#noticeList(), this.#notices);
    const panel = this.#panels.get(page.panel);
    this.#aside.ariaLabel = panel ? page.t(`panel.${page.panel}`) : null;
    if (panel !== this.#open) {
      const closed = this.#open;
      this.#open = panel;
      closed?.close?.();
      this.#aside.hidden = !panel;
      this.#aside.replaceChildren(...(panel ? [panel.element] : []));
    }
    this.#updatePanel();
    this.#reader.draw();
    const isHome = !page.document || page.document.source.kind === 'playground';
    const title = this.#reader.view?.title ?? (isHome ? '' : page.title);
    document.title = title ? `${title} · walscope` : page.t('page.title');
  }

  /** A comparison stands in the element's place. */
  #takeUpDocument() {
    const page = this.#page;
    const isComparison = page.document?.comparison !== undefined;
    this.#opened = page.opened;
    this.#refusal = '';
    page.element.hidden = isComparison || Boolean(page.document?.isReading);
    if (isComparison) this.#aside.before(page.comparison.host);
    else page.comparison.host.remove();
  }

  /** The panels that the bar has a button for. */
  get #offered() {
    const { document, panel: open } = this.#page;
    if (!document || document.isReading) return [];
    return [...this.#panels].flatMap(([name = '', panel]) =>
      name === open || (this.#page.allows(name) && (panel.isOffered?.() ?? true)) ? name : [],
    );
  }

  #noticeList() {
    const page = this.#page;
    const { t, work, document } = page;
    /** @type {(role: string, text: string, label?: string, act?: () => void) => unknown} */
    const notice = (role, text, label, act) =>
      html`<p role=${role}><span>${text}</span>${act ? html`<button type="button" @click=${act}>${label}</button>` : nothing}</p>`;
    const save = work && (() => saveScenario(page.title, work.text));
    const dismiss = () => {
      this.#refusal = '';
      this.#draw();
    };
    const goHome = () => page.go({ kind: IS_EXPORTED ? 'home' : 'front' });
    const isFramed = window.parent !== window;
    return [
      this.#refusal ? notice('alert', this.#refusal, t('menu.close'), dismiss) : nothing,
      store.hasUnsaved ? notice('alert', t('notice.unsaved'), t('notice.save'), save) : nothing,
      work && isFramed && !store.hasUnsaved ? notice('status', t('notice.framed'), t('notice.save'), save) : nothing,
      page.hasForked ? notice('status', t('notice.forked')) : nothing,
      document ? nothing : notice('status', t('notice.missing'), t('notice.home'), goHome),
    ];
  }
}
