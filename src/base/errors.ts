/** Bad input, a refused path or a missing capability. The message gives the cause and what to try. */
export class Refusal extends Error {}

export function getErrorMessage(error: unknown): string {
  return error instanceof Error ? error.message : String(error);
}
