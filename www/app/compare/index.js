// Two to four scenarios side by side. Only the full page has this.

export { COMPARISONS } from '../../content/comparisons.js';
export { mountComparison } from './mount.js';
