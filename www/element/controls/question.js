// An `ask`: the class predicts, and the next step shows what the run does.

import { html, nothing } from 'lit';

/** @import { Outline } from '#core' */
/** @import { Player } from '../../player/player.js' */
/** @import { Wording } from '../../messages/wording.js' */

/** @type {(t: Wording, question: { query: string, answer?: string }) => string} */
const answerOf = (t, { query, answer }) => t('question.answer', { answer: `${query} = ${answer}` });

/** For a still: the choices that a step offers, or the answer to the step before. @type {(t: Wording, outline: Outline, step: number) => string} */
export function questionInWords(t, { steps }, step) {
  const [asked, before] = [steps[step - 1]?.question, steps[step - 2]?.question];
  if (asked) return asked.choices.map((choice) => `☐ ${choice}`).join('\u2003');
  return before?.answer === undefined ? '' : answerOf(t, before);
}

/**
 * @param {object} context
 * @param {Wording} context.t
 * @param {Player} context.player
 * @param {Map<number, string>} context.guesses by step
 * @param {(change: (player: Player) => unknown) => void} context.act
 */
export function question({ t, player, guesses, act }) {
  const { step, outline, takenOver } = player;
  const [asked, before] = [outline.steps[step - 1]?.question, outline.steps[step - 2]?.question];
  if (takenOver) return nothing;
  if (asked) {
    const { caption } = outline.steps[step - 1];
    const answer = (/** @type {string | undefined} */ guess) => {
      if (guess !== undefined) guesses.set(step, guess);
      act((p) => p.playStep(step + 1));
    };
    return html`<div class="question" role="group" aria-label=${asked.query}>
      ${caption.endsWith('?') ? nothing : html`<span class="mono">${asked.query}</span>`}
      ${asked.choices.map((choice) => html`<button type="button" class="mono" @click=${() => answer(choice)}>${choice}</button>`)}
      <button type="button" class="plain" @click=${() => answer(undefined)}>${t('question.reveal')}</button>
    </div>`;
  }
  if (before?.answer === undefined) return nothing;
  const guess = guesses.get(step - 1);
  const right = guess?.toLowerCase() === before.answer.toLowerCase();
  return html`<div class="question" role="status">
    ${
      player.midStep
        ? nothing
        : html`<strong>${answerOf(t, before)}</strong>
          ${guess === undefined ? nothing : html`<strong class=${right ? 'ok' : 'bad'}>${t(right ? 'question.right' : 'question.wrong', { guess })}</strong>`}`
    }
  </div>`;
}
