// What the full page's last script brings. The first frame does not wait for it to arrive.

import { parsed } from '../engine/parsed.js';
import { unpack } from '../engine/unpack.js';

export async function extras() {
  await parsed();
  return walscopeExtras;
}

/** An export has no book. @type {(name: 'book' | 'manual' | 'translations') => Promise<unknown>} */
export async function unpackJson(name) {
  const packed = (await extras()).packs[name];
  return packed && JSON.parse(new TextDecoder().decode(await unpack(packed)));
}
