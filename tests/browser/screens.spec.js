// Every step of every lesson, on each size of screen and in each language.

import { readdirSync, readFileSync } from 'node:fs';
import { readTranslations } from '../../scripts/translations.js';
import { expect, openPage, overlaps, test } from './support.js';

// With no motion, each press of the clicker goes straight to where its step comes to rest.
test.use({ contextOptions: { reducedMotion: 'reduce' } });

test.describe.configure({ mode: 'parallel' });

const TRANSLATIONS = { en: undefined, ...Object.fromEntries(readTranslations()) };
const SCREENS = [
  { width: 390, height: 720 },
  { width: 960, height: 540 },
  { width: 1024, height: 768 },
  { width: 1280, height: 720 },
];

const LESSONS = readdirSync('www/content/lessons').map((file) => ({
  name: file.replace(/^\d+-|\.scenario$/g, ''),
  captions: [...readFileSync(`www/content/lessons/${file}`, 'utf8').matchAll(/^say '(.*)'$/gm)].map(([, quoted]) =>
    quoted.replaceAll("''", "'"),
  ),
}));

/** Letters reach a little beyond their line. */
const isClipped = (caption) =>
  caption.scrollHeight > caption.clientHeight + 4 || caption.getBoundingClientRect().bottom > innerHeight;

for (const screen of SCREENS) {
  for (const [language, translation] of Object.entries(TRANSLATIONS)) {
    test(`no caption is clipped and no words overlap at ${screen.width}x${screen.height} in ${language}`, async ({
      page,
    }) => {
      test.slow();
      await page.setViewportSize(screen);
      await openPage(page, `#lang=${language}`);
      const faults = [];
      for (const { name, captions } of LESSONS) {
        await page.evaluate((fragment) => location.assign(fragment), `#lesson=${name}&step=1&lang=${language}`);
        for (const [index, english] of captions.entries()) {
          await expect(page.locator('.caption')).toHaveText(translation ? translation.captions[english] : english);
          const found = await overlaps(page);
          if (await page.locator('.caption').evaluate(isClipped)) found.push('the caption is clipped');
          faults.push(...found.map((fault) => `${name}, step ${index + 1}: ${fault}`));
          await page.keyboard.press('PageDown');
        }
      }
      expect(faults).toEqual([]);
    });
  }
}

test.describe('by touch, on a phone', () => {
  test.use({ viewport: SCREENS[0], hasTouch: true, isMobile: true });

  /** The controls around the stage that are too small for a finger. */
  const small = (page) =>
    page.locator('button:visible, select:visible, input[type=range]').evaluateAll((controls) =>
      controls
        .filter((control) => {
          const { width, height } = control.getBoundingClientRect();
          return Math.min(width, height) < 43.5;
        })
        .map((control) => control.outerHTML.slice(0, 80)),
    );

  test('a link is cut, a standby promoted and a lesson stepped, with controls of 44 px', async ({ page }) => {
    await openPage(page, '#lesson=wrong-standby&step=1');
    await page.getByRole('button', { name: 'Next step' }).tap();
    await expect(page.locator('.caption')).toHaveText(LESSONS.find(({ name }) => name === 'wrong-standby').captions[1]);
    await page.locator('.link[data-link="pg1 pg3"] .hit').tap();
    await expect(page.locator('.link[data-link="pg1 pg3"]')).toHaveAttribute('data-state', 'cut');
    await page.locator('.node[data-node=pg2] .name').tap();
    await expect(page.locator('[data-statement="promote pg2"]')).toBeInViewport({ ratio: 1 });
    expect(await small(page)).toEqual([]);
    await page.locator('[data-statement="promote pg2"]').tap();
    await expect(page.locator('.node[data-node=pg2]')).toHaveAttribute('data-role', 'primary');
    expect(await small(page)).toEqual([]);
    expect(await page.evaluate(() => document.documentElement.scrollWidth)).toBe(SCREENS[0].width);
  });
});
