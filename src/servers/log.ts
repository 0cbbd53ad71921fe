const MAX_LOG_LENGTH = 64 * 1024;
const MAX_EXCERPT_LENGTH = 512;

/** The last `MAX_LOG_LENGTH` characters of a stream, with the configured `env` values redacted. */
export class LogBuffer {
  private buffer = '';

  constructor(private readonly secrets: readonly string[]) {}

  append(text: string): void {
    this.buffer += text;
    if (this.buffer.length > 2 * MAX_LOG_LENGTH) this.buffer = this.buffer.slice(-MAX_LOG_LENGTH);
  }

  getText(): string {
    return redactSecrets(this.buffer, this.secrets).slice(-MAX_LOG_LENGTH);
  }

  /** Omits stack frames, which would push the error message out of the excerpt. */
  getExcerpt(): string {
    return this.getText()
      .replace(/^[ \t]+(at|\d+:) .*\n?/gm, '')
      .trim()
      .slice(-MAX_EXCERPT_LENGTH);
  }
}

export function redactSecrets(text: string, secrets: readonly string[]): string {
  // Redacting a short value such as "1" would make the text unreadable.
  return secrets.filter((secret) => secret.length > 3).reduce((rest, secret) => rest.replaceAll(secret, '***'), text);
}
