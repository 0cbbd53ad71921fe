import { listWordOffsets } from '../base/identifiers';
import { createYielder } from '../base/yielding';
import { getNodePosition, type NameUsage, type Occurrence, type ParsedFile } from '../languages/navigationSupport';

/** Each position of `name` outside comments and strings. */
export async function listOccurrences(parsed: ParsedFile, name: string): Promise<Occurrence[]> {
  const { file, text, document } = parsed;
  const yieldIfDue = createYielder();
  const occurrences: Occurrence[] = [];
  for (const offset of listWordOffsets(text, name)) {
    const usage = classifyWord(parsed, name, offset);
    const alias = usage?.alias && { ...getNodePosition(parsed, usage.alias), name: usage.alias.text };
    if (usage) occurrences.push({ ...usage, file, position: document.positionAt(offset), alias });
    await yieldIfDue();
  }
  return occurrences;
}

/** Undefined if the word `name` at `offset` is a keyword, or is in a comment or a string. */
export function classifyWord({ root, text, support }: ParsedFile, name: string, offset: number): NameUsage | undefined {
  const node = root.getNodeAt(offset);
  const { type, parent } = node;
  const isIdentifier = support?.identifierTypes.includes(type) === true;
  if (support && isIdentifier && parent?.type !== 'ERROR') return support.classifyName(node);
  const isUnparsed =
    isIdentifier ||
    !parent ||
    type === 'ERROR' ||
    support?.unparsedTypes?.includes(type) === true ||
    (node.isKeyword && parent.type === 'ERROR');
  if (!isUnparsed) return undefined;
  // In unparsed text, only the adjacent characters can classify a word.
  const receiver = text[offset - 1] === '.' ? '' : undefined;
  return { role: 'unknown', receiver, isCall: text[offset + name.length] === '(' };
}

/** Whether the occurrence may declare its name, so that the file's outline is worth a request. */
export function mayDeclare({ role }: Occurrence): boolean {
  return role !== 'use' && role !== 'import';
}
