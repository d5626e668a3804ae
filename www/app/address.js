// The URL's fragment: which scenario, and where in it. Links are stored by users, so every
// release reads every earlier version. docs/embedding.md has the format.

import { zlibSync } from 'fflate';

/** @import { Snapshot } from '#core' */
/** @import { Player } from '../player/player.js' */
/** @import { Wording } from '../messages/wording.js' */

const VERSION = '1';
/** The limit on a scenario, and so on what a link may inflate to. */
export const MOST_BYTES = 16 * 2 ** 20;

/** @param {string} text */
function pack(text) {
  const bytes = zlibSync(new TextEncoder().encode(text), { level: 9 });
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/**
 * The scenario in a share link. Throws an `Error` whose message is for the viewer.
 * @param {Wording} t
 * @param {URLSearchParams} address
 */
export async function sharedText(t, address) {
  if (address.get('v') !== VERSION) throw new Error(t('link.version', { version: address.get('v') ?? '?' }));
  const decoder = new TextDecoder('utf-8', { fatal: true, ignoreBOM: true });
  let [text, size] = ['', 0];
  try {
    const base64 = (address.get('s') ?? '').replaceAll('-', '+').replaceAll('_', '/');
    const packed = new Blob([Uint8Array.from(atob(base64), (character) => character.charCodeAt(0))]);
    // The stream checks the checksum, so a link that is cut short or altered is never misread.
    const reader = packed.stream().pipeThrough(new DecompressionStream('deflate')).getReader();
    for (let done = false; !done && size <= MOST_BYTES; ) {
      const piece = await reader.read();
      [done, size] = [piece.done, size + (piece.value?.length ?? 0)];
      text += decoder.decode(piece.value, { stream: !done });
    }
    await reader.cancel();
  } catch {
    throw new Error(t('link.damaged'));
  }
  if (size > MOST_BYTES) throw new Error(t('link.too_large'));
  return text;
}

/**
 * The fragment for a scenario at an instant.
 * @param {string} text
 * @param {string | undefined} lesson its name, if the text is a lesson's
 * @param {Pick<Snapshot, 'step' | 'time' | 'playhead'>} [place]
 */
export function fragmentFor(text, lesson, place) {
  const address = new URLSearchParams(lesson ? { lesson } : { v: VERSION, s: pack(text) });
  if (place && place.playhead > 0) {
    address.set('step', String(place.step));
    address.set('t', String(Math.floor(place.time)));
    address.set('p', String(place.playhead));
  }
  return `#${address}`;
}

/**
 * Goes to the place that a fragment names. The step and the simulated time are what is promised.
 * The playhead is finer, but depends on pacing, so it counts only where it agrees with them.
 * @param {Player} player
 * @param {URLSearchParams} address
 */
export function goToPlace(player, address) {
  const [step, time, playhead] = ['step', 't', 'p'].map((name) => Number(address.get(name) ?? Number.NaN));
  if (!(time >= 0)) return step >= 0 && player.showStep(step);
  player.seekTime(time);
  if (player.seeking) return;
  if (playhead >= 0 && playhead < player.playhead + 60_000) {
    player.scrub(playhead);
    const there = player.simulation.snapshot({});
    if (there.step === step && Math.abs(there.time - time) <= 1) return;
    player.seekTime(time);
  }
  if (player.step > step) player.showStep(step);
}
