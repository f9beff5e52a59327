import { defineConfig } from "vitest/config";

export default defineConfig({
  test: {
    include: ["test/**/*.test.js"],
    setupFiles: ["test/support/setup.js"],
    // Tests start real processes and never measure time, so the limits only catch hangs.
    testTimeout: 240_000,
    hookTimeout: 240_000,
  },
});
