// A lesson's first frame, drawn before the engine has arrived. Its snapshot is the one that the
// engine gave at build time. It takes no input, and the real frame, which has the same stage, replaces it.

import { html, render } from 'lit-html';
import { openings } from '#build/openings.js';
import { findLesson, LESSONS } from '../content/lessons.js';
import { iconButton, transport } from '../element/controls/transport.js';
import { sharedStyles } from '../element/element.js';
import { wantsNoMotion } from '../element/frame-loop.js';
import { captionLook } from '../element/screen.js';
import { drawStage, USUAL_PARTS } from '../stage/stage.js';

/** @import { NamesReading, Snapshot } from '#core' */
/** @import { Playback } from '../player/playback.js' */
/** @import { Page } from './page.js' */

/** @typedef {{ snapshot: Snapshot, steps: number, lists: Record<string, NamesReading> }} Opening */

/** Any other address, language or liking begins with another frame. @type {(page: Page, address: URLSearchParams) => Opening | undefined} */
export function findOpening({ element }, address) {
  const lesson = findLesson(address.get('lesson') ?? '');
  if (!lesson || [...address].length > 1 || element.lang !== 'en' || wantsNoMotion()) return undefined;
  const opening = openings[LESSONS.indexOf(lesson)];
  return opening ? JSON.parse(opening) : undefined;
}

/** Lays it over the page's element, until the page has opened something. @type {(page: Page, opening: Opening) => void} */
export function showOpening(page, { snapshot, steps, lists }) {
  const { t, element } = page;
  const host = Object.assign(document.createElement('div'), { className: 'opening', inert: true });
  host.setAttribute('theme', element.getAttribute('theme') ?? '');
  // Closed, so that no script takes it for the element's own stage.
  const root = host.attachShadow({ mode: 'closed' });
  root.adoptedStyleSheets = [sharedStyles()];
  element.after(host);
  page.addEventListener('change', () => host.remove(), { once: true });

  const picture = Object.assign(document.createElement('div'), { className: 'picture' });
  const caption = snapshot.caption ?? '';
  const outline = { steps: [], step_count: steps, length: 0 };
  const player = /** @type {Playback} */ (/** @type {unknown} */ ({ outline, reach: 0, speed: 1, playing: true }));
  const idle = () => {};
  render(
    html`<div class="frame" lang="en">${picture}
      <div class="words"><p class="caption ${captionLook(caption)}">${caption}</p></div>
      ${transport({ t, player, snapshot, act: idle, step: idle, after: iconButton(t, 'more', idle) })}
    </div>`,
    root,
  );
  const { width, height } = picture.getBoundingClientRect();
  if (width === 0 || height === 0) return;
  const room = { aspect: width / height, width: Math.round(width) };
  const parts = new Set(snapshot.parts ?? USUAL_PARTS);
  render(drawStage(snapshot, { t, ...room, parts, interactive: true, readList: (names) => lists[names] }), picture);
}
