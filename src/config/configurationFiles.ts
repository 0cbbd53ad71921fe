/** The files in which a workspace folder configures servers. The later one takes precedence. */
export const CONFIGURATION_FILES = ['.github/lsp.json', '.lsp.json'];
