import type { ProjectSupport } from '../projectSupport';
import { DATABASE_NAME, findDatabaseSetup } from './compilationDatabase';

export const cProject: ProjectSupport = {
  generatedExtensions: ['.h', '.hpp'],
  generatedFileNames: [DATABASE_NAME],
  toolchain: { findSetup: (_root, context, args) => findDatabaseSetup(context, args) },
};
