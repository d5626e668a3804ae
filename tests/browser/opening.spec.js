// What the page shows before its engine has arrived.

import { readFileSync, writeFileSync } from 'node:fs';
import { expect, fileUrl, LESSONS, PAGE, test } from './support.js';

/** Takes down the opening as it is removed, and the element's first frame. */
function watch() {
  const [roots, { attachShadow, remove }] = [new Map(), Element.prototype];
  Element.prototype.attachShadow = function (options) {
    roots.set(this, attachShadow.call(this, options));
    return roots.get(this);
  };
  const look = (root) => ({
    stage: root.querySelector('.stage').outerHTML.replace(/<!--.*?-->/g, ''),
    place: root.querySelector('.stage').getBoundingClientRect().toJSON(),
    caption: root.querySelector('.caption').textContent,
    clock: root.querySelector('.clock').textContent,
  });
  Element.prototype.remove = function () {
    if (this.className === 'opening') {
      const opening = look(roots.get(this));
      queueMicrotask(() => {
        window.frames_ = [opening, look(document.querySelector('wal-scope').shadowRoot)];
      });
    }
    remove.call(this);
  };
}

async function framesOf(page, fragment) {
  await page.goto('about:blank');
  await page.goto(PAGE + fragment);
  await page.locator('wal-scope .stage').waitFor();
  await expect(page.locator('.opening')).toHaveCount(0);
  return page.evaluate('window.frames_');
}

test("a lesson's opening is the first frame that the engine then draws", async ({ page }) => {
  test.slow();
  await page.addInitScript(watch);
  let count = 0;
  for (const [at, { name }] of LESSONS.entries()) {
    await page.setViewportSize(at % 3 ? { width: 1280, height: 720 } : { width: 390, height: 720 });
    const frames = await framesOf(page, `#lesson=${name}`);
    if (!frames) continue;
    count++;
    expect(frames[0], name).toEqual(frames[1]);
  }
  expect(count).toBeGreaterThan(LESSONS.length * 0.75);
});

test('an address that begins with another frame has no opening', async ({ page }) => {
  await page.addInitScript(watch);
  for (const rest of ['&step=2', '&lang=ko', '&embed']) {
    expect(await framesOf(page, `#lesson=three-queues${rest}`), rest).toBeUndefined();
  }
});

test('a lesson and the front door show when only the first script has arrived', async ({ page }) => {
  const whole = readFileSync('dist/walscope.html', 'utf8');
  const start = test.info().outputPath('start.html');
  writeFileSync(start, whole.slice(0, whole.indexOf('<script>globalThis.walscopeCore=')));
  await page.goto(fileUrl(start));
  await expect(page.getByRole('heading', { level: 1 })).toContainText('PostgreSQL');
  await page.goto('about:blank');
  await page.goto(`${fileUrl(start)}#lesson=three-queues`);
  await expect(page.locator('.opening')).toBeVisible();
});
