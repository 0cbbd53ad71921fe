// Edits of JSON with comments that touch nothing else. jsonc-parser's own `modify` reformats the lines around an edit
// and drops the comments beside a value that it removes.
import { createScanner, findNodeAtLocation, getNodeValue, type JSONPath, type Node } from 'jsonc-parser';
import { type ParseError, parseTree, printParseErrorCode } from 'jsonc-parser';
import { Refusal } from '../../base/errors';

export function getValue(text: string, path: JSONPath): unknown {
  const node = findNodeAtLocation(parseObject(text), path);
  // The parser's objects have no prototype, so they would equal no literal.
  return node && structuredClone(getNodeValue(node));
}

/** Sets a property, and creates its parent objects. */
export function setValue(text: string, path: readonly string[], value: unknown): string {
  let node = parseObject(text);
  for (const [index, key] of path.entries()) {
    if (node.type !== 'object') throw new Refusal(`"${path.slice(0, index).join('.')}" is not an object.`);
    const child = findNodeAtLocation(node, [key]);
    // An agent reads the last of two equal keys, and the parser finds the first.
    if (node.children?.filter((property) => property.children?.[0]?.value === key)[1])
      throw new Refusal(`"${key}" is given twice.`);
    if (!child) {
      const nested = path.slice(index + 1).reduceRight((inner, name) => ({ [name]: inner }), value);
      return addMember(text, node, `${JSON.stringify(key)}: `, nested);
    }
    node = child;
  }
  return text.slice(0, node.offset) + JSON.stringify(value) + text.slice(getEndOffset(node));
}

/** Adds an item at the end of a list, which need not exist yet. */
export function appendItem(text: string, path: readonly string[], item: unknown): string {
  const list = findNodeAtLocation(parseObject(text), [...path]);
  if (!list) return setValue(text, path, [item]);
  if (list.type !== 'array') throw new Refusal(`"${path.join('.')}" is not a list.`);
  return addMember(text, list, '', item);
}

/** Removes a property or an item, and then each object or list that becomes empty. */
export function removeValue(text: string, path: JSONPath): string {
  const value = findNodeAtLocation(parseObject(text), path);
  const member = value?.parent?.type === 'property' ? value.parent : value;
  const container = member?.parent;
  if (!member || !container?.children) return text;

  const previous = container.children[container.children.indexOf(member) - 1];
  const comma = findTrailingComma(text, member) ?? (previous && findTrailingComma(text, previous));
  const sliceWithoutComma = (from: number, to: number): string =>
    comma !== undefined && comma >= from && comma < to
      ? text.slice(from, comma) + text.slice(comma + 1, to)
      : text.slice(from, to);
  const head = sliceWithoutComma(0, member.offset);
  const tail = sliceWithoutComma(getEndOffset(member), text.length);

  const isEmpty = head.trimEnd().length === container.offset + 1 && /^\s*[\]}]/.test(tail);
  if (isEmpty) return path.length > 1 ? removeValue(text, path.slice(0, -1)) : head.trimEnd() + tail.trimStart();
  // The line break before the member may end a comment, so it is removed only if another follows.
  const mayJoin = /^[ \t]*\r?\n/.test(tail) || !head.slice(head.trimEnd().length).includes('\n');
  return (mayJoin ? head.replace(/(\r?\n)?[ \t]*$/, '') : head) + tail;
}

function addMember(text: string, container: Node, label: string, value: unknown): string {
  const newline = text.includes('\r\n') ? '\r\n' : '\n';
  const unit = /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  ';
  const last = container.children?.at(-1);
  const close = getEndOffset(container) - 1;
  const insertOffset = text.slice(0, close).trimEnd().length;
  const outer = /^[ \t]*/.exec(text.slice(text.lastIndexOf('\n', container.offset) + 1))?.[0] ?? '';
  const gap = text.slice(insertOffset, close);

  const isInline = last !== undefined && !gap.includes('\n');
  const member = isInline
    ? ` ${label}${JSON.stringify(value)}`
    : `\n${label}${JSON.stringify(value, undefined, unit)}`.replaceAll('\n', newline + outer + unit);
  if (!last)
    return text.slice(0, insertOffset) + member + (gap.includes('\n') ? gap : newline + outer) + text.slice(close);
  if (findTrailingComma(text, last) !== undefined)
    return `${text.slice(0, insertOffset)}${member},${text.slice(insertOffset)}`;
  return `${text.slice(0, getEndOffset(last))},${text.slice(getEndOffset(last), insertOffset)}${member}${text.slice(insertOffset)}`;
}

function parseObject(text: string): Node {
  const errors: ParseError[] = [];
  const tree = parseTree(text, errors, { allowTrailingComma: true });
  const [error] = errors;
  if (error) {
    const line = text.slice(0, error.offset).split('\n').length;
    throw new Refusal(`Line ${line} is not valid JSON (${printParseErrorCode(error.error)}).`);
  }
  if (tree?.type !== 'object') throw new Refusal('It does not hold a JSON object.');
  return tree;
}

function findTrailingComma(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true);
  scanner.setPosition(getEndOffset(node));
  scanner.scan();
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined;
}

function getEndOffset(node: Node): number {
  return node.offset + node.length;
}
