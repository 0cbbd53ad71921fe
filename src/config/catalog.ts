import path from 'node:path';
import { otherServers } from '../languages/otherServers';
import { adapters } from '../languages/registry';
import type { ServerDefinition, ServerProfile } from '../languages/serverDefinition';

export const catalog: readonly ServerDefinition[] = [
  ...adapters.flatMap((adapter) => adapter.servers?.definitions ?? []),
  ...otherServers,
];

const knownProfiles: readonly ServerProfile[] = [
  ...adapters.flatMap((adapter) => adapter.servers?.additionalProfiles ?? []),
  ...catalog.flatMap((definition) => definition.profile ?? []),
];

/** Finds the profile for a command line, or for the name that a server reports. */
export function findProfile(text: string): ServerProfile | undefined {
  return knownProfiles.find((profile) => profile.programPattern.test(text));
}

/** Finds the built-in server that runs the same program as a configured command. */
export function findServerDefinition(command: string, args: readonly string[]): ServerDefinition | undefined {
  const program = path.basename(command).replace(/\.(exe|cmd|bat)$/i, '');
  const profile = findProfile(program) ?? findProfile([program, ...args].join(' '));
  return catalog.find(
    (definition) => definition.fields.command === program || (profile !== undefined && definition.profile === profile),
  );
}

/** If a server reports diagnostics for the configuration file `file`, returns a source path that routes to it. */
export function findSampleSource(file: string): string | undefined {
  return knownProfiles.find(({ projects }) => projects?.isConfigurationFile(file))?.projects?.getSampleSource(file);
}
