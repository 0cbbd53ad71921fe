import type { Environment } from '../languages/projectSupport';
import type { Fields } from './schema';
import type { FieldError, JsonPath } from './validation';

export type Variables = ReadonlyMap<string, string>;

const REFERENCE = /\$\{(env:)?([\w.]+)(?::-([^{}]*))?\}/g;
const PLUGIN_VARIABLE = /^((CLAUDE_|BLADE_)?PLUGIN_ROOT|CLAUDE_PLUGIN_DATA|user_config\..*)$/;

/**
 * Substitutes `${NAME}`, `${env:NAME}` and `${NAME:-default}`. A name without a value becomes `unsetValue`, or is left
 * unchanged.
 */
export function expandVariables(
  text: string,
  variables: Variables,
  env: Environment = {},
  unsetValue?: string,
): string {
  return text.replace(
    REFERENCE,
    (reference, envOnly: string | undefined, name: string, fallback: string | undefined) => {
      const value = (envOnly ? undefined : variables.get(name)) ?? (Object.hasOwn(env, name) ? env[name] : undefined);
      return (value === '' ? (fallback ?? value) : (value ?? fallback)) ?? unsetValue ?? reference;
    },
  );
}

/** Replaces a leading `~` in a path with `${userHome}`. */
export function replaceTilde(value: string): string {
  return value.replace(/^~(?=[/\\])/, '${userHome}');
}

export function listExpandableValues(fields: Fields): { path: JsonPath; value: string }[] {
  return [
    ...(['command', 'cwd', 'workspaceFolder'] as const).map((field) => ({ path: [field], value: fields[field] ?? '' })),
    ...(fields.args ?? []).map((value, index) => ({ path: ['args', index], value })),
    ...Object.entries(fields.env ?? {}).map(([name, value]) => ({ path: ['env', name], value })),
  ];
}

/** Finds references to plugin variables that `variables` does not define. */
export function findUndefinedVariables(fields: Fields, variables: Variables): FieldError[] {
  return listExpandableValues(fields).flatMap(({ path, value }) => {
    const undefinedReference = [...value.matchAll(REFERENCE)].find(
      ([, envOnly, name = '', fallback]) =>
        !envOnly && fallback === undefined && PLUGIN_VARIABLE.test(name) && !variables.has(name),
    );
    if (!undefinedReference) return [];
    const cause =
      variables.size === 0
        ? 'is set only in a directory listed in sightline.plugins'
        : "has no default in the plugin's manifest";
    return [{ path, message: `${undefinedReference[0]} ${cause}` }];
  });
}
