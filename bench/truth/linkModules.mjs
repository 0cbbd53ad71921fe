// Prints, as JSON, why Node.js cannot load each JavaScript file among the arguments: a syntax error, a module that does
// not resolve, or a missing export. Each file is linked against stubs, so that an error belongs to the file that has it
// and not to that file's importers.
import { existsSync, readFileSync } from 'node:fs';
import { createRequire, findPackageJSON } from 'node:module';
import path from 'node:path';
import { fileURLToPath, pathToFileURL } from 'node:url';
import vm from 'node:vm';

const files = process.argv.slice(2).map((file) => path.resolve(file));
/** An export name that marks a module whose names are not all known, as after a syntax error. `export *` passes it on. */
const UNKNOWN_NAMES = '<unknown>';
/** The export names of each ES module. */
const exportNames = new Map(files.filter(isEsModule).map((file) => [file, []]));

function isEsModule(file) {
  if (!file.endsWith('.js')) return file.endsWith('.mjs');
  return JSON.parse(readFileSync(findPackageJSON(pathToFileURL(file)), 'utf8')).type === 'module';
}

/** Returns the path or URL that `specifier` resolves to, or undefined. */
function resolveImport(specifier, importer) {
  try {
    const url = import.meta.resolve(specifier, pathToFileURL(importer));
    if (!url.startsWith('file:')) return url;
    return existsSync(fileURLToPath(url)) ? fileURLToPath(url) : undefined;
  } catch (error) {
    if (/^ERR_(MODULE_NOT_FOUND|PACKAGE_|UNSUPPORTED_DIR_IMPORT)/.test(error.code)) return undefined;
    throw error;
  }
}

/** V8 reports one missing export at a time, so each is added to its stub and the module is linked again. */
function linkEsModule(file) {
  const messages = new Set();
  const possibleMessages = [];
  const addedNames = new Map();
  for (;;) {
    let module;
    try {
      module = new vm.SourceTextModule(readFileSync(file, 'utf8'));
    } catch (error) {
      return { messages: [error.message], names: [UNKNOWN_NAMES] };
    }
    const stubs = new Map();
    for (const { specifier } of module.moduleRequests) {
      const target = resolveImport(specifier, file);
      if (target === undefined) messages.add(`Cannot find module '${specifier}'`);
      const names = [...(exportNames.get(target) ?? [UNKNOWN_NAMES]), ...(addedNames.get(specifier) ?? [])];
      stubs.set(specifier, new vm.SyntheticModule(names, () => {}));
    }
    try {
      module.linkRequests(module.moduleRequests.map(({ specifier }) => stubs.get(specifier)));
      module.instantiate();
      const names = Reflect.ownKeys(module.namespace).filter((key) => typeof key === 'string');
      return { messages: [...messages], possibleMessages, names };
    } catch (error) {
      const [, specifier, name] = /module '(.*)' does not provide an export named '(.*)'/.exec(error.message) ?? [];
      if (name === undefined) return { messages: [...messages, error.message], names: [UNKNOWN_NAMES] };
      const targetNames = exportNames.get(resolveImport(specifier, file));
      if (targetNames?.includes(UNKNOWN_NAMES)) possibleMessages.push(error.message);
      else if (targetNames) messages.add(error.message);
      addedNames.set(specifier, [...(addedNames.get(specifier) ?? []), name]);
    }
  }
}

/** Runs the file with a `require` that resolves its argument and returns a stub. */
function linkCommonJsModule(file) {
  const messages = [];
  const stub = new Proxy(function () {}, {
    get: (_target, key) => (key === Symbol.toPrimitive ? () => '' : stub),
    apply: () => stub,
    construct: () => stub,
  });
  const requireStub = (specifier) => {
    try {
      createRequire(file).resolve(specifier);
    } catch {
      messages.push(`Cannot find module '${specifier}'`);
    }
    return stub;
  };
  let run;
  try {
    run = vm.compileFunction(readFileSync(file, 'utf8'), ['require', 'module', 'exports']);
  } catch (error) {
    return { messages: [error.message] };
  }
  try {
    run(requireStub, { exports: {} }, {});
  } catch {
    // An exception at run time is not a link error, and a stub may have caused it.
  }
  return { messages };
}

// `export *` makes a module's names depend on those of others, so iterate to a fixed point.
let problems;
for (let hasChanged = true; hasChanged;) {
  hasChanged = false;
  problems = files.flatMap((file) => {
    const {
      messages,
      possibleMessages = [],
      names,
    } = exportNames.has(file) ? linkEsModule(file) : linkCommonJsModule(file);
    if (exportNames.has(file) && JSON.stringify(names) !== JSON.stringify(exportNames.get(file))) {
      exportNames.set(file, names);
      hasChanged = true;
    }
    const position = { file: path.relative('.', file), line: 0 };
    return [
      ...messages.map((message) => ({ ...position, message })),
      ...possibleMessages.map((message) => ({ ...position, message, isUncertain: true })),
    ];
  });
}
console.log(JSON.stringify(problems));
