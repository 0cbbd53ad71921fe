import type { ExecutionSupport } from '../executionSupport';

/** The go command runs the toolchain that go.mod or go.work names. */
export const goExecution: ExecutionSupport = {
  getExecutionSettings: ({ normalizedPath, text }) =>
    /\/go\.(mod|work)$/.test(normalizedPath)
      ? { 'the toolchain directive': text?.match(/^[ \t]*toolchain\b.*/gm) ?? undefined }
      : {},
};
