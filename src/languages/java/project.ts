import type { ProjectSupport } from '../projectSupport';

/** Without this property, jdtls writes `.project`, `.classpath` and `.settings` into the project. */
const JVM_OPTIONS = ['-Djava.import.generatesMetadataFilesAtProjectRoot=false'];

export const javaProject: ProjectSupport = {
  generatedExtensions: ['.java'],
  toolchain: {
    // The variable reaches the JVM through any launcher script.
    findSetup: (_root, { env }) => ({
      env: { JDK_JAVA_OPTIONS: [...JVM_OPTIONS, env.JDK_JAVA_OPTIONS ?? ''].join(' ').trim() },
    }),
  },
};
