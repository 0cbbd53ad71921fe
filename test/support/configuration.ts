// Projects on disk with a router over them, for tests of which server a file gets. Nothing is started.
import assert from 'node:assert/strict';
import { chmodSync, rmSync } from 'node:fs';
import path from 'node:path';
import { createRouter, type RouterOptions } from '../../src/config/router';
import { loadConfiguration, type Sources } from '../../src/config/sources';
import { createTemporaryDirectory, writeFiles } from './projects';

/** As a file's text, makes it executable. */
export const PROGRAM = '#!/bin/sh\n';

export const bundled = { node: '/editor/node', languageServer: '/extension/cli.mjs', tsserver: '/editor/tsserver.js' };

type Files = Record<string, string | Uint8Array | object>;

/**
 * Call it inside a `describe`. Paths are relative to the project; `../bin` is the whole PATH, and `../home` is home.
 */
export function useProjects() {
  const made: string[] = [];
  afterEach(() => made.splice(0).forEach((folder) => rmSync(folder, { recursive: true })));

  return (
    files: Files,
    given: Partial<Sources> | ((root: string) => Partial<Sources>) = {},
    options: Partial<RouterOptions> = {},
  ) => {
    const outer = createTemporaryDirectory('configuration');
    made.push(outer);
    const root = path.join(outer, 'project');
    const at = (name: string) => path.join(root, name);
    const write = (more: Files) => {
      for (const [name, value] of Object.entries(more)) {
        const content =
          typeof value === 'string' || value instanceof Uint8Array ? value : JSON.stringify(value, null, 2);
        writeFiles(root, { [name]: content });
        if (typeof value === 'string' && value.startsWith('#!')) chmodSync(at(name), 0o755);
      }
    };
    write({ '.keep': '', ...files });
    const sources = { roots: [root], trusted: true, ...(typeof given === 'function' ? given(root) : given) };
    const configuration = loadConfiguration(sources);
    const env = { PATH: at('../bin'), HOME: at('../home'), GOBIN: '', GOPATH: '', ...options.env };
    const router = createRouter(configuration, { roots: sources.roots, bundled, approve: () => true, ...options, env });
    const primary = (name: string) => router.route(at(name)).primary;
    return {
      root,
      at,
      write,
      configuration,
      router,
      primary,
      messages: configuration.problems.map(({ label, message }) => `${label}: ${message}`),
      launch(name: string) {
        const choice = primary(name);
        assert(choice?.kind === 'found', `${name} has no server: ${JSON.stringify(choice)}`);
        return choice.launch;
      },
      getUnavailableServer(name: string) {
        const choice = primary(name);
        assert(choice?.kind === 'absent', `${name} is not missing a server`);
        return choice.server;
      },
    };
  };
}
