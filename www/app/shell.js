// The page around the element: a bar above it, and one panel beside it. Nothing covers the stage.

import { html, nothing, render } from 'lit';
import { live } from 'lit/directives/live.js';
import { LESSONS } from '../content/lessons.js';
import { COMPARISONS } from './compare/index.js';
import { languageMenu } from './language-menu.js';
import { CheckPanel } from './panels/check.js';
import { CommitPanel } from './panels/commit.js';
import { EXERCISES, ExercisePanel } from './panels/exercise.js';
import { HelpPanel } from './panels/help.js';
import { ScriptPanel } from './panels/script.js';
import { SharePanel } from './panels/share.js';
import { ViewsPanel } from './panels/views.js';
import { recall, remember, savedWork } from './storage.js';

/** @import { Wording } from '../messages/wording.js' */
/** @import { Workbench } from './workbench.js' */

/**
 * @typedef {object} Panel
 * @property {HTMLElement} element
 * @property {() => void} update called when it opens, and while it is open as the run moves on
 */

/** While the run plays, an open panel is drawn this often, in milliseconds. */
const PANEL_INTERVAL = 200;

export class Shell {
  header = document.createElement('header');
  aside = Object.assign(document.createElement('aside'), { hidden: true });
  /** The comparison that stands in the element's place. @type {{ origin: string, title: (t: Wording) => string } | undefined} */
  compared;
  /** @type {string | undefined} */
  #open;
  #timer = 0;
  #stale = false;
  #works = savedWork();

  /** The text whose present step shows the check. @type {string | undefined} */
  #askedForCheck;

  /**
   * @param {Workbench} bench
   * @param {(files: Iterable<File>) => void} openFiles
   */
  constructor(bench, openFiles) {
    this.bench = bench;
    const views = new ViewsPanel(bench);
    this.exercise = new ExercisePanel(bench);
    /** @type {Record<string, Panel>} */
    this.panels = {
      exercise: this.exercise,
      script: new ScriptPanel(bench, openFiles),
      views,
      commits: new CommitPanel(bench),
      check: new CheckPanel(bench),
      share: new SharePanel(bench),
      help: new HelpPanel(bench),
    };
    const { screen } = bench.scope;
    /** @param {number} node */
    this.inspect = (node) => {
      views.node = node;
      this.show('views');
    };
    let selected = screen.selected;
    bench.scope.addEventListener('frame', () => {
      if (screen.selected !== selected && screen.selected !== undefined && !this.header.hidden) this.show('commits');
      selected = screen.selected;
      this.#followLesson();
      this.#refresh();
    });
    bench.addEventListener('change', () => {
      if (!this.#works.some(({ id, title }) => bench.origin === `work=${id}` && title === bench.title))
        this.#works = savedWork();
      this.draw();
      this.#refresh();
    });
    bench.scope.addEventListener('language', () => this.show(this.#open));
    const theme = recall('theme');
    if (theme === 'light' || theme === 'dark') this.setTheme(theme);
  }

  /** The check is open for as long as a lesson's steps say `show check`. */
  #followLesson() {
    const { screen, player } = this.bench.scope;
    const asking = screen.snapshot?.parts?.includes('check') && !this.header.hidden ? player?.text : undefined;
    const asked = this.#askedForCheck;
    if (asking === asked) return;
    this.#askedForCheck = asking;
    if (asked === undefined && this.#open !== 'script') this.show('check');
    // Under another text, such as a story that the check found, the panel stays.
    else if (asked === player?.text && this.#open === 'check') this.show(undefined);
  }

  /** @param {string} theme */
  setTheme(theme) {
    document.documentElement.dataset.theme = theme;
    this.bench.element.setAttribute('theme', theme);
  }

  #toggleTheme() {
    const preferred = matchMedia('(prefers-color-scheme: dark)').matches ? 'dark' : 'light';
    const theme = (document.documentElement.dataset.theme ?? preferred) === 'dark' ? 'light' : 'dark';
    this.setTheme(theme);
    remember('theme', theme);
  }

  /** Opens a panel, or with no name closes the one that is open. @param {string | undefined} name */
  show(name) {
    this.#open = name;
    this.aside.hidden = !name;
    this.aside.ariaLabel = name ? this.bench.t(`panel.${name}`) : null;
    this.aside.replaceChildren(...(name ? [this.panels[name].element] : []));
    if (name) this.panels[name].update();
    this.draw();
  }

  /** @type {(name: string, event: MouseEvent) => void} */
  #toggle(name, { detail: clicks, currentTarget }) {
    this.show(name === this.#open ? undefined : name);
    // After a click, Space is for playing, and not for this button again.
    if (clicks > 0) /** @type {HTMLElement} */ (currentTarget).blur();
  }

  #refresh() {
    if (!this.#open) return;
    this.#stale = this.#timer !== 0;
    if (this.#stale) return;
    this.panels[this.#open].update();
    this.#timer = window.setTimeout(() => {
      this.#timer = 0;
      if (this.#stale) this.#refresh();
    }, PANEL_INTERVAL);
  }

  /** The menu's groups, each with its entries' fragments and titles. @returns {[string, string[][]][]} */
  #menu() {
    const { t, course, scope } = this.bench;
    const { translate } = scope.screen;
    return [
      [t('page.course'), course.map(({ title }, index) => [`part=${index + 1}`, `${index + 1}. ${title}`])],
      [
        t('page.lessons'),
        LESSONS.map(({ name, title }, index) => [`lesson=${name}`, `${index + 1}. ${translate(title)}`]),
      ],
      [t('compare.menu'), COMPARISONS.map(({ name, title }) => [`compare=${name}`, title(t)])],
      [t('page.exercises'), EXERCISES.map(({ name, title }) => [`exercise=${name}`, translate(title)])],
      [t('page.work'), this.#works.map(({ id, title }) => [`work=${id}`, t('page.edited', { title })])],
    ];
  }

  draw() {
    const { t, course } = this.bench;
    const { origin } = this.compared ?? this.bench;
    const title = this.compared?.title(t) ?? this.bench.title;
    const choose = (/** @type {Event} */ event) => {
      const select = /** @type {HTMLSelectElement} */ (event.target);
      location.hash = select.value;
      // After a pick with the mouse, the clicker is the lesson's again.
      if (!select.matches(':focus-visible') || select.matches(':hover')) select.blur();
    };
    /** @type {(entry: string[]) => unknown} */
    const option = ([value, text]) => html`<option value=${value} .selected=${live(value === origin)}>${text}</option>`;
    document.title = origin ? `${title} · walscope` : t('page.title');
    render(
      html`<h1>walscope</h1>
        <select aria-label=${t('page.open')} @change=${choose}>
          ${origin === 'other' ? option([origin, title]) : nothing}
          ${course.length ? nothing : option(['', t('page.playground')])}
          ${this.#menu().map(([label, entries]) => (entries.length ? html`<optgroup label=${label}>${entries.map(option)}</optgroup>` : nothing))}
        </select>
        <nav aria-label=${t('page.panels')}>
          ${Object.keys(this.compared ? {} : this.panels)
            .filter((name) => name !== 'exercise' || this.exercise.isSet)
            .map(
              (name) => html`<button type="button" aria-expanded=${name === this.#open}
              @click=${(/** @type {MouseEvent} */ event) => this.#toggle(name, event)}>${t(`panel.${name}`)}</button>`,
            )}
          ${languageMenu(t, this.bench.element)}
          <button type="button" aria-label=${t('page.theme')} title=${t('page.theme')} @click=${() => this.#toggleTheme()}>◐</button>
        </nav>`,
      this.header,
    );
  }
}
