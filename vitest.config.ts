import { defineConfig } from 'vitest/config';

/** What `npm test` leaves to `npm run test:all`. Name a new slow file `*.slow.test.ts`. */
const SLOW = [
  'tests/**/*.slow.test.ts',
  'tests/chat/{plan,providers,terminal}.test.ts',
  'tests/clients/{connecting,doctor}.test.ts',
  'tests/faults/{crowd,kills,limits,log,machine,recovery}.test.ts',
  'tests/git/{forge,gitea,journey,machine,variety}.test.ts',
  'tests/policy/widening-property.test.ts',
  'tests/project/demo.test.ts',
  'tests/sandbox/{accidents,listed-commands,neighbours,pruning,real-work,staging}.test.ts',
  'tests/shell/real-bash.test.ts',
  'tests/upstream/{log-export,notify,peers,proxy}.test.ts',
  'tests/web/{http,inbox,log-filters,views}.test.ts',
];

// Real agent clients are large downloads; `npm run test:clients` runs those tests.
const NEITHER = ['**/node_modules/**', 'tests/real-clients/**'];

// Tests start real processes. The limits only catch a hang; none measures speed.
const limits = { testTimeout: 90_000, hookTimeout: 180_000, expect: { poll: { timeout: 30_000, interval: 50 } } };

export default defineConfig({
  test: {
    globalSetup: ['tests/support/build.ts'],
    maxWorkers: '150%',
    projects: [
      { test: { name: 'quick', include: ['tests/**/*.test.ts'], exclude: [...NEITHER, ...SLOW], ...limits } },
      { test: { name: 'slow', include: SLOW, exclude: NEITHER, ...limits } },
    ],
  },
});
