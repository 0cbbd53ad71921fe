import type { ModuleImport } from './moduleSupport';

/** The language-specific rules for comparing diagnostics. */
export interface DiagnosticSupport {
  /** Matches the message with which its servers report that an imported module was not found. */
  readonly unresolvedImportPattern: RegExp;

  /** Whether `target`, which the import graph lists for `specifier`, only shares a name with the missing module. */
  isNamesake?(specifier: string, target: string, exists: (file: string) => boolean): boolean;

  /** The module that imports resolve to only while `file` does not exist. */
  findShadowedModule?(file: string): ShadowedModule | undefined;
}

export interface ShadowedModule {
  readonly file: string;
  /** The specifier that means, in the shadowing file, what `moduleImport` means in the shadowed one. */
  relocateSpecifier(moduleImport: ModuleImport): string;
}
