// The URL's fragment: which scenario, and where in it. Links are stored by users, so every
// release reads every earlier version. docs/embedding.md has the format.

import { deflateSync, Inflate } from 'fflate';

/** @import { Snapshot } from '#core' */
/** @import { Player } from '../player.js' */
/** @import { Wording } from '../wording.js' */

const VERSION = '1';
/** The limit on a scenario, and so on what a link may inflate to. */
export const MOST_BYTES = 16 * 2 ** 20;
/** Deflate packs at most 1032 to 1, so a piece this long cannot go far past the limit. */
const PIECE = 4096;

/** @param {string} text */
function pack(text) {
  const bytes = deflateSync(new TextEncoder().encode(text), { level: 9 });
  const base64 = btoa(Array.from(bytes, (byte) => String.fromCharCode(byte)).join(''));
  return base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/**
 * The scenario in a share link. Throws an `Error` whose message is for the viewer.
 * @param {Wording} t
 * @param {URLSearchParams} address
 */
export function sharedText(t, address) {
  if (address.get('v') !== VERSION) throw new Error(t('link.version', { version: address.get('v') ?? '?' }));
  const decoder = new TextDecoder('utf-8', { fatal: true });
  let [text, size] = ['', 0];
  const inflater = new Inflate((piece, last) => {
    size += piece.length;
    text += decoder.decode(piece, { stream: !last });
  });
  try {
    const base64 = (address.get('s') ?? '').replaceAll('-', '+').replaceAll('_', '/');
    const bytes = Uint8Array.from(atob(base64), (character) => character.charCodeAt(0));
    for (let at = 0; at < bytes.length && size <= MOST_BYTES; at += PIECE) {
      inflater.push(bytes.subarray(at, at + PIECE), at + PIECE >= bytes.length);
    }
  } catch {
    throw new Error(t('link.damaged'));
  }
  if (size > MOST_BYTES) throw new Error(t('link.too_large'));
  // Deflate has no checksum, and some links that are cut short would inflate without complaint.
  if (address.has('n') && address.get('n') !== String(size)) throw new Error(t('link.damaged'));
  return text;
}

/**
 * The fragment for a scenario at an instant.
 * @param {string} text
 * @param {string | undefined} lesson its name, if the text is a lesson's
 * @param {Pick<Snapshot, 'step' | 'time' | 'playhead'>} [place]
 */
export function fragmentFor(text, lesson, place) {
  const size = String(new TextEncoder().encode(text).length);
  const address = new URLSearchParams(lesson ? { lesson } : { v: VERSION, n: size, s: pack(text) });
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
