// An `ask`: the class predicts, and the next step shows what the run does.

import { html, nothing } from 'lit';

/** @import { Player } from '../player.js' */
/** @import { Wording } from '../wording.js' */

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
    const answer = (/** @type {string | undefined} */ guess) => {
      if (guess !== undefined) guesses.set(step, guess);
      act((p) => p.playStep(step + 1));
    };
    return html`<div class="question" role="group" aria-label=${asked.query}>
      <span class="mono">${asked.query}</span>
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
        : html`<strong>${t('question.answer', { answer: `${before.query} = ${before.answer}` })}</strong>
          ${guess === undefined ? nothing : html`<strong class=${right ? 'ok' : 'bad'}>${t(right ? 'question.right' : 'question.wrong', { guess })}</strong>`}`
    }
  </div>`;
}
