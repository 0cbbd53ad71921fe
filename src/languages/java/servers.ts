import path from 'node:path';
import { type ServerProfile, type ServerSupport, mapFileTypes } from '../serverDefinition';
import { javaExtension } from './extensionCommand';
import { JdtlsHooks, waitForFileEvents } from './serverHooks';

const settings = {
  java: {
    // A build would write class files into the project, and would push diagnostics of the files on disk.
    autobuild: { enabled: false },
    symbols: { includeSourceMethodDeclarations: true },
    edit: { validateAllOpenBuffersOnChanges: false },
  },
};

const jdtlsProfile: ServerProfile = {
  programPattern: /\bjdtls\b|^JDT Language Server/i,
  lineTerminators: 'protocol',
  getDataDirectoryArgs: (directory) => ({
    '-data': path.join(directory, 'workspace'),
    '-configuration': path.join(directory, 'configuration'),
  }),
  initializationOptions: {
    // The project is imported before the settings are requested.
    settings,
    // Without any trigger file, it takes the first directory of a project that has no build file for a source root.
    triggerFiles: ['file:///sightline-nonexistent/Trigger.java'],
  },
  settings,
  projectFiles: [
    'pom.xml',
    '*.gradle',
    '*.gradle.kts',
    'gradle.properties',
    'libs.versions.toml',
    '.classpath',
    '*.jar',
  ],
  waitForFileEvents,
  createHooks: () => new JdtlsHooks(),
};

export const javaServers: ServerSupport = {
  definitions: [
    {
      name: 'jdtls',
      language: 'Java',
      fields: { command: 'jdtls', extensionToLanguage: mapFileTypes({ java: '.java' }), startupTimeout: 120_000 },
      toolchain: 'java',
      extension: javaExtension,
      install: { page: 'https://github.com/eclipse-jdtls/eclipse.jdt.ls' },
      profile: jdtlsProfile,
    },
  ],
};
