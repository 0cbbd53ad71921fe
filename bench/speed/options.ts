import { parseArgs } from 'node:util';
import { subjects } from './subjects';

const sections = ['overheads', 'cold', 'navigation', 'verdicts', 'heap'];
const candidates = ['floor', 'core', 'API', 'tools', 'MCP', 'hook', 'cclsp', 'lsmcp', 'push', 'checker', 'Problems'];

export type Options = ReturnType<typeof parseOptions>;

export function parseOptions() {
  const [list, flag] = [{ type: 'string', multiple: true }, { type: 'boolean' }] as const;
  const { values } = parseArgs({
    options: {
      only: list,
      project: list,
      contender: list,
      task: list,
      core: flag,
      write: flag,
      repetitions: { type: 'string' },
      calls: { type: 'string' },
    },
  });

  function parseSelection(option: 'only' | 'project' | 'contender', known: string[], byDefault = known): string[] {
    const parts = values[option];
    const unknown = parts?.find((part) => !known.some((name) => name.includes(part)));
    if (unknown !== undefined) throw new Error(`--${option} ${unknown} matches none of: ${known.join(', ')}`);
    return parts ? known.filter((name) => parts.some((part) => name.includes(part))) : byDefault;
  }

  function parseCount(option: 'repetitions' | 'calls'): number | undefined {
    const text = values[option];
    if (text !== undefined && !/^[1-9]\d*$/.test(text)) throw new Error(`--${option} takes a count, not "${text}".`);
    return text === undefined ? undefined : Number(text);
  }

  const repetitions = parseCount('repetitions');
  // Someone who asks for many repetitions is profiling, and wants all of them.
  const timeFactor = repetitions !== undefined && repetitions > 20 ? Infinity : 1;
  return {
    sections: parseSelection('only', sections, values.core ? ['cold', 'navigation', 'verdicts'] : sections),
    projects: parseSelection(
      'project',
      subjects.map(({ name }) => name),
    ),
    candidates: parseSelection(
      'contender',
      candidates,
      values.core ? ['floor', 'core'] : candidates.filter((name) => name !== 'core'),
    ),
    tasks: values.task,
    warm: { repetitions: repetitions ?? 20, seconds: 0.5 * timeFactor },
    cold: { repetitions: repetitions ?? 5, seconds: 1.5 * timeFactor },
    calls: parseCount('calls') ?? 10_000,
    write: values.write,
  };
}
