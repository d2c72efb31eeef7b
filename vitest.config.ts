import { defineConfig } from 'vitest/config';

export default defineConfig({
  test: {
    include: ['tests/**/*.test.ts'],
    // Real agent clients are large downloads; `npm run test:clients` runs those tests.
    exclude: ['**/node_modules/**', 'tests/real-clients/**'],
    globalSetup: ['tests/support/build.ts'],
    // Tests start real processes. The limits only catch a hang; none measures speed.
    testTimeout: 90_000,
    hookTimeout: 180_000,
    expect: { poll: { timeout: 30_000, interval: 50 } },
    maxWorkers: '150%',
  },
});
