// What the build has packed into the script, as base64 of xz. There is no `fetch`: it fails from
// file://, in a sandbox and under a strict policy.

import xz from 'xz-decompress';

/** The decoder is WebAssembly too, so a policy against that throws a `CompileError`. @param {string} base64 */
export async function unpack(base64) {
  const binary = atob(base64);
  const packed = new Uint8Array(binary.length);
  for (let at = 0; at < binary.length; at++) packed[at] = binary.charCodeAt(at);
  // A `Blob` would go through another process, and a `Response` would turn every error into a `TypeError`.
  const source = new ReadableStream({
    start(stream) {
      stream.enqueue(packed);
      stream.close();
    },
  });
  const reader = new xz.XzReadableStream(source).getReader();
  const chunks = [];
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) chunks.push(piece.value);
  const bytes = new Uint8Array(chunks.reduce((sum, { length }) => sum + length, 0));
  let filled = 0;
  for (const chunk of chunks) {
    bytes.set(chunk, filled);
    filled += chunk.length;
  }
  return bytes;
}
