import path from 'node:path';
import { readDirectoryNames } from '../../base/fileSystem';
import type { ExtensionServer } from '../serverDefinition';

const CONFIGURATION_NAMES: Partial<Record<NodeJS.Platform, string>> = { win32: 'config_win', darwin: 'config_mac' };

/** The extension contains jdtls in `server` and, except in its universal package, a runtime in `jre/<version>`. */
export const javaExtension: ExtensionServer = {
  id: 'redhat.java',
  path: 'server',
  createCommand(serverDirectory, findProgram) {
    const plugins = path.join(serverDirectory, 'plugins');
    const launcher = readDirectoryNames(plugins).find((name) => name.startsWith('org.eclipse.equinox.launcher_'));
    const runtimes = path.join(serverDirectory, '..', 'jre');
    const program = [...readDirectoryNames(runtimes).map((name) => path.join(runtimes, name, 'bin', 'java')), 'java']
      .map(findProgram)
      .find(Boolean);
    if (launcher === undefined || program === undefined) return undefined;
    const configuration = path.join(serverDirectory, CONFIGURATION_NAMES[process.platform] ?? 'config_linux');
    const properties = {
      'eclipse.application': 'org.eclipse.jdt.ls.core.id1',
      'eclipse.product': 'org.eclipse.jdt.ls.core.product',
      'osgi.bundles.defaultStartLevel': 4,
      'osgi.checkConfiguration': true,
      'osgi.configuration.cascaded': true,
      'osgi.sharedConfiguration.area': configuration,
      'osgi.sharedConfiguration.area.readOnly': true,
      // From Java 24, the default limits reject the server's own XML files.
      'jdk.xml.maxGeneralEntitySizeLimit': 0,
      'jdk.xml.totalEntitySizeLimit': 0,
    };
    const args = [
      ...Object.entries(properties).map(([name, value]) => `-D${name}=${value}`),
      // The JVM would write its warnings into the protocol's stream.
      '-Xlog:disable',
      '--add-modules=ALL-SYSTEM',
      ...['java.util', 'java.lang', 'sun.nio.fs'].map((name) => `--add-opens=java.base/${name}=ALL-UNNAMED`),
      '-jar',
      path.join(plugins, launcher),
    ];
    return { program, args };
  },
};
