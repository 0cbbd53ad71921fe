import path from 'node:path';
import type { LanguageAdapter } from './adapter';
import { cAdapter } from './c/adapter';
import { goAdapter } from './go/adapter';
import { javaAdapter } from './java/adapter';
import { pythonAdapter } from './python/adapter';
import { rustAdapter } from './rust/adapter';
import { typescriptAdapter } from './typescript/adapter';

export const adapters: readonly LanguageAdapter[] = [
  typescriptAdapter,
  pythonAdapter,
  goAdapter,
  cAdapter,
  rustAdapter,
  javaAdapter,
];

const adaptersByExtension = new Map(
  adapters.flatMap((adapter) => adapter.extensions.map((extension) => [extension, adapter] as const)),
);

export function findAdapter(file: string): LanguageAdapter | undefined {
  return adaptersByExtension.get(path.extname(file).toLowerCase());
}
