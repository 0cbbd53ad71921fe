import path from 'node:path';
import { isRecord } from '../../base/json';
import type { EditorSetting, LaunchSetup, ToolchainContext } from '../projectSupport';

/** Flags such as `-toolexec` and variables such as `CC` run programs, so a project's settings may set only these. */
const INERT_FLAG = /^--?(tags=[\w., ]*|mod=(vendor|readonly)|race|msan|asan|trimpath|buildvcs=\w+)$/;
const INERT_VARIABLE = /^(GOOS|GOARCH|GOEXPERIMENT|CGO_ENABLED)$/;
const TAGS_FLAG = /^--?tags=/;

export function findGoSetup(root: string, context: ToolchainContext): LaunchSetup {
  return {
    ...context.observeValue('go', () => readBuildSettings(context)),
    requiredProgram: { name: 'go', page: 'https://go.dev/dl' },
    // gopls does not recover from a failed load when these are repaired.
    startupFiles: ['vendor/modules.txt', 'go.sum', 'go.work.sum'].map((name) => path.join(root, name)),
  };
}

/** As in the Go extension, the `gopls` section takes precedence over `go.buildFlags`, and that over `go.buildTags`. */
function readBuildSettings(context: ToolchainContext): LaunchSetup {
  const lines: string[] = [];
  const selectAllowed = (
    key: string,
    setting: EditorSetting | undefined,
    values: string[],
    isInert: Predicate,
  ): string[] => {
    const allowed = values.filter((value) => !setting?.isFromProject || isInert(value));
    const rejected = values.filter((value) => !allowed.includes(value));
    // The values of variables may be secrets.
    const format = (list: string[]): string => list.map((value) => value.replace(/^(\w+)=.*/s, '$1')).join(' ');
    if (allowed.length > 0) lines.push(`${format(allowed)}: ${key} in ${setting?.origin}`);
    if (rejected.length > 0)
      lines.push(`${format(rejected)}: ignored in ${setting?.origin}, since only .lsp.json can ask for approval`);
    return allowed;
  };
  const readFlags = (key: string, setting: EditorSetting | undefined): string[] =>
    selectAllowed(key, setting, parseFlags(setting?.value), (flag) => INERT_FLAG.test(flag));
  const readVariables = (key: string, setting: EditorSetting | undefined): string[] => {
    const entries = Object.entries(isRecord(setting?.value) ? setting.value : {});
    const assignments = entries.map(([name, value]) => `${name}=${String(value)}`);
    return selectAllowed(key, setting, assignments, isInertAssignment);
  };

  const gopls = context.findSetting('gopls');
  const findGoplsSetting = (name: string): EditorSetting | undefined =>
    gopls && isRecord(gopls.value) ? { ...gopls, value: gopls.value[`build.${name}`] ?? gopls.value[name] } : undefined;
  const buildFlags = readFlags('gopls', findGoplsSetting('buildFlags'));
  if (buildFlags.length === 0) {
    buildFlags.push(...readFlags('go.buildFlags', context.findSetting('go.buildFlags')));
    const tags = context.findSetting('go.buildTags');
    if (tags && typeof tags.value === 'string' && tags.value !== '' && !buildFlags.some((flag) => TAGS_FLAG.test(flag)))
      buildFlags.push(...readFlags('go.buildTags', { ...tags, value: [`-tags=${tags.value}`] }));
  }
  const assignments = [
    ...readVariables('go.toolsEnvVars', context.findSetting('go.toolsEnvVars')),
    ...readVariables('gopls', findGoplsSetting('env')),
  ];
  return {
    settings: buildFlags.length > 0 ? { gopls: { buildFlags } } : undefined,
    env: Object.fromEntries(assignments.map(splitAssignment)),
    details: lines.length > 0 ? [{ label: 'Flags', text: lines.join('\n') }] : [],
  };
}

type Predicate = (value: string) => boolean;

/** Joins `-tags a` to `-tags=a`, so that each element is a whole flag. */
function parseFlags(value: unknown): string[] {
  const flags: string[] = [];
  for (const item of Array.isArray(value) ? value.map(String) : []) {
    const isValue = !item.startsWith('-') && flags.at(-1)?.includes('=') === false;
    flags.push(isValue ? `${flags.pop()}=${item}` : item);
  }
  return flags;
}

function isInertAssignment(assignment: string): boolean {
  const [name, value] = splitAssignment(assignment);
  return name === 'GOFLAGS' ? value.split(/\s+/).every((flag) => INERT_FLAG.test(flag)) : INERT_VARIABLE.test(name);
}

function splitAssignment(assignment: string): [name: string, value: string] {
  const index = assignment.indexOf('=');
  return [assignment.slice(0, index), assignment.slice(index + 1)];
}
