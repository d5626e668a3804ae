// Serves the built page on this machine.

import { once } from 'node:events';
import { createServer } from 'node:http';
import { parseArgs } from 'node:util';
import sirv from 'sirv';

const USUAL_PORT = 8432;

/**
 * @param {string} directory
 * @param {string[]} args `--port N`, or none for the usual port or else any free one
 */
export async function serve(directory, args) {
  const { port } = parseArgs({ args, options: { port: { type: 'string' } } }).values;
  const server = createServer(sirv(directory, { dev: true, single: 'walscope.html' }));
  const listen = (/** @type {number} */ number) => once(server.listen(number, '127.0.0.1'), 'listening');
  await (port === undefined ? listen(USUAL_PORT).catch(() => listen(0)) : listen(Number(port)));
  const address = /** @type {import('node:net').AddressInfo} */ (server.address());
  console.log(`walscope is at http://127.0.0.1:${address.port}/`);
}
