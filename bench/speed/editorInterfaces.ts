// Sightline's four interfaces, measured against the installed VSIX.
import { writeFileSync } from 'node:fs';
import path from 'node:path';
import type { QueryInput, SightlineApi, SightlineSession } from '../../api/sightline';
import { connectMcp, Conversation, wires } from '../../test/support/bridge';
import { type Candidate, measureTime } from './measure';
import type { Edit } from './tasks';
import { addCount, getToolInput, performWithTools } from './interfaces';
import type { Window } from './window';

export function createToolsCandidate(window: Window): Candidate {
  return {
    name: 'tools',
    supports: () => true,
    async open(isCold) {
      if (isCold) await window.reload();
      return {
        perform: performWithTools((tool, input) => window.invoke(`sightline_${tool}`, input)),
        close: await window.monitorEventLoop('tools'),
      };
    },
  };
}

export function createMcpCandidate(window: Window): Candidate {
  return {
    name: 'MCP',
    supports: () => true,
    async open() {
      const release = await window.monitorEventLoop('MCP');
      const { client, call } = await connectMcp(await window.home(), window.root);
      return {
        perform: performWithTools((tool, input) => measureTime(() => call(tool, input))),
        close: () => client.close().then(release),
      };
    },
  };
}

/** An agent waits for the hook before its edit and for the one after it, so both are timed. */
export function createHookCandidate(window: Window): Candidate {
  return {
    name: 'hook',
    supports: (step) => step.kind === 'edit' && step.impact !== 'file',
    async open() {
      const close = await window.monitorEventLoop('hook');
      const conversation = new Conversation('claude', await window.home(), window.root);
      async function write(file: string, text: string) {
        await conversation.hook('before', wires.claude.edit(file));
        writeFileSync(file, text);
        return conversation.hook('after', wires.claude.edit(file));
      }
      return {
        async perform(step) {
          const { file, before, after } = step as Edit;
          const answer = await measureTime(() => write(path.join(window.root, file), after));
          await write(path.join(window.root, file), before);
          return addCount(step, answer);
        },
        close,
      };
    },
  };
}

export function createApiCandidate(window: Window): Candidate {
  return {
    name: 'API',
    supports: (step) => step.kind === 'edit' || !step.refactor,
    async open() {
      const release = await window.monitorEventLoop('API');
      const { evaluate } = await window.editor();
      await evaluate((vscode) => {
        (globalThis as any).session = vscode.extensions
          .getExtension<SightlineApi>('sightline.sightline')!
          .exports.createSession();
      });
      const query = (input: object) =>
        evaluate(async (_vscode, input) => {
          const start = performance.now();
          const { text } = await ((globalThis as any).session as SightlineSession).query(input as QueryInput);
          return { ms: performance.now() - start, text };
        }, input);
      const write = ({ file, impact }: Edit, content: string) =>
        evaluate(
          async (_vscode, file, content, isFileOnly) => {
            const session: SightlineSession = (globalThis as any).session;
            const start = performance.now();
            await session.beforeEdit([file]);
            process.getBuiltinModule('node:fs').writeFileSync(file, content);
            const { text } = await (isFileOnly
              ? session.check({ files: [file], scope: 'file' })
              : session.afterEdit([file]));
            return { ms: performance.now() - start, text };
          },
          path.join(window.root, file),
          content,
          impact === 'file',
        );
      return {
        async perform(step) {
          if (step.kind === 'query') return addCount(step, await query(getToolInput(step)));
          const answer = await write(step, step.after);
          await write(step, step.before);
          return addCount(step, answer);
        },
        close: () => evaluate(() => (globalThis as any).session.dispose()).then(release),
      };
    },
  };
}
