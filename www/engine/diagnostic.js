// The core throws a `Diagnostic` for a text that it refuses. Anything else that it throws is a bug.

/** @import { Diagnostic } from '#core' */

/**
 * @param {unknown} error
 * @returns {error is Diagnostic}
 */
export const isDiagnostic = (error) => typeof error === 'object' && error !== null && 'span' in error;

/** Does `work`, and returns why it was refused, if it was. @type {(work: () => unknown) => Diagnostic | undefined} */
export function refusalOf(work) {
  try {
    work();
    return undefined;
  } catch (error) {
    if (isDiagnostic(error)) return error;
    throw error;
  }
}
