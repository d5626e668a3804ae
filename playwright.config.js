import { defineConfig } from '@playwright/test';

export default defineConfig({
  testDir: 'tests/browser',
  forbidOnly: true,
  timeout: 90_000,
  expect: { timeout: 20_000 },
  workers: 2,
  reporter: 'list',
  use: {
    viewport: { width: 1280, height: 720 },
    launchOptions: { executablePath: process.env.WALSCOPE_CHROMIUM },
  },
});
