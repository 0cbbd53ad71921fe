import path from 'node:path';
import { parse } from 'smol-toml';
import { isRecord } from '../../base/json';
import { listAncestors } from '../../base/paths';
import type { ResolutionContext } from '../moduleSupport';

const REQUIREMENTS_FILE_NAMES = [
  'requirements.txt',
  'requirements.in',
  'requirements-dev.txt',
  'dev-requirements.txt',
  'requirements/base.txt',
];

/** Distributions whose import name cannot be derived from their own. */
const IMPORT_NAMES = new Map([
  ['attrs', 'attr'],
  ['beautifulsoup4', 'bs4'],
  ['djangorestframework', 'rest_framework'],
  ['grpcio', 'grpc'],
  ['opencv_python', 'cv2'],
  ['pillow', 'pil'],
  ['protobuf', 'google'],
  ['scikit_image', 'skimage'],
  ['scikit_learn', 'sklearn'],
]);

/** A distribution that is not installed has no list of its modules, so they are guessed from its name. */
export function isDeclaredDependency(specifier: string, importer: string, context: ResolutionContext): boolean {
  const importName = specifier.split('.')[0]?.toLowerCase();
  if (!importName) return false;
  return [...listAncestors(path.dirname(importer), path.parse(importer).root)]
    .flatMap((directory) => context.memoize(`requirements\0${directory}`, () => listRequirements(directory, context)))
    .some((requirement) => listImportNames(requirement).includes(importName));
}

function listImportNames(requirement: string): string[] {
  const name = /^\s*(\w[\w.-]*)/.exec(requirement)?.[1]?.toLowerCase().replace(/[-.]/g, '_') ?? '';
  return [
    name,
    name.replace(/^(?:python_|py|types_|django_)|_(?:python|py|stubs)$/, ''),
    name.replace(/_.*/, ''),
    IMPORT_NAMES.get(name) ?? name,
  ];
}

function listRequirements(directory: string, context: ResolutionContext): string[] {
  const lines = REQUIREMENTS_FILE_NAMES.flatMap(
    (name) => context.getText(path.join(directory, name))?.split('\n') ?? [],
  );
  try {
    return [
      ...lines,
      ...listTomlRequirements(parse(context.getText(path.join(directory, 'pyproject.toml')) ?? ''), false),
    ];
  } catch {
    // An invalid pyproject.toml declares nothing.
    return lines;
  }
}

/** Covers `project`, `dependency-groups` and the tables of Poetry, PDM and uv, which all name them alike. */
function listTomlRequirements(value: unknown, isDependencyList: boolean): string[] {
  if (Array.isArray(value))
    return isDependencyList ? value.filter((item): item is string => typeof item === 'string') : [];
  if (!isRecord(value)) return [];
  return Object.entries(value).flatMap(([key, child]) =>
    isDependencyList && !Array.isArray(child)
      ? key
      : listTomlRequirements(child, isDependencyList || /dependenc/.test(key)),
  );
}
