// The entry of the full page.

import '../element.js';
