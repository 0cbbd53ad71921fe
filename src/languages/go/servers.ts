import { type ServerProfile, type ServerSupport, mapFileTypes } from '../serverDefinition';
import { GoplsHooks } from './serverHooks';
import { usesModule } from './workFile';

export const goplsProfile: ServerProfile = {
  programPattern: /\bgopls\b/i,
  lineTerminators: 'lineFeed',
  initializationOptions: { pullDiagnostics: true },
  readiness: 'request',
  createHooks: () => new GoplsHooks(),
  projectFiles: ['go.mod', 'go.work'],
  unservedFileError: {
    pattern: /no package metadata/,
    cause: 'has no package for a file that a build tag excludes',
    remedy: 'Run go vet with the tag, or add it to the setting go.buildTags or go.buildFlags.',
  },
  embeds: true,
  emptyFileText: '//go:build ignore\n\npackage ignore\n',
};

export const goServers: ServerSupport = {
  definitions: [
    {
      name: 'gopls',
      language: 'Go',
      fields: { command: 'gopls', extensionToLanguage: mapFileTypes({ go: '.go' }), rootMarkers: ['go.mod'] },
      // gopls searches one build for references, so a module that go.work does not list needs its own process.
      workspaceMarkers: [{ file: 'go.work', includesProject: usesModule }],
      toolchain: 'go',
      install: { commands: ['go install golang.org/x/tools/gopls@latest'] },
      profile: goplsProfile,
    },
  ],
};
