/** Webview URIs of this extension's files. */
export interface PageAssets {
  readonly cspSource: string;
  readonly styles: readonly string[];
  readonly script: string;
}

/** The page holds no data: all of it arrives in messages and is set as text. */
export function createPageHtml({ cspSource, styles, script }: PageAssets): string {
  const nonce = crypto.randomUUID();
  const policy = [
    "default-src 'none'",
    `script-src 'nonce-${nonce}'`,
    `style-src ${cspSource}`,
    `font-src ${cspSource}`,
    "base-uri 'none'",
    "form-action 'none'",
  ];
  return `<!DOCTYPE html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <meta name="viewport" content="width=device-width, initial-scale=1">
    <title>Sightline</title>
    ${styles.map((style) => `<link rel="stylesheet" href="${style}">`).join('')}
    <script defer nonce="${nonce}" src="${script}"></script>
  </head>
  <body></body>
</html>`;
}
