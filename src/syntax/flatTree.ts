import type { SyntaxTree } from './syntaxSupport';

/** A syntax tree as plain data, so that the host can read it synchronously and search it for any name. */
export interface FlatTree {
  /** `NODE_SIZE` integers for each named node and keyword, in preorder. */
  readonly nodes: Int32Array;
  /** By type id. A keyword's type is in double quotes. Empty for punctuation. */
  readonly typeNames: Readonly<Record<number, string>>;
  readonly fieldNames: Readonly<Record<number, string>>;
}

const [KIND, START, END, PARENT, SUBTREE_END, NODE_SIZE] = [0, 1, 2, 3, 4, 5];

/** A `SyntaxFunction`. */
export function flattenTree(tree: SyntaxTree): FlatTree {
  const nodes: number[] = [];
  const typeNames: Record<number, string> = {};
  const fieldNames: Record<number, string> = {};
  const cursor = tree.walk();
  const getTypeName = (type: string): string => (cursor.nodeIsNamed ? type : /^[a-z]/i.test(type) ? `"${type}"` : '');
  // The index of each node from the root to the cursor. An omitted node has the index of its parent.
  const ancestors: number[] = [];
  do {
    const typeId = cursor.nodeTypeId;
    const parent = ancestors.at(-1) ?? -1;
    const isKept = (typeNames[typeId] ??= getTypeName(cursor.nodeType)) !== '';
    ancestors.push(isKept ? nodes.length : parent);
    if (isKept) {
      const fieldId = cursor.currentFieldId;
      fieldNames[fieldId] ??= cursor.currentFieldName ?? '';
      nodes.push((fieldId << 16) | typeId, cursor.startIndex, cursor.endIndex, parent, 0);
    }
    if (cursor.gotoFirstChild()) continue;
    do nodes[(ancestors.pop() ?? 0) + SUBTREE_END] = nodes.length;
    while (!cursor.gotoNextSibling() && cursor.gotoParent());
  } while (ancestors.length > 0);
  cursor.delete();
  return { nodes: Int32Array.from(nodes), typeNames, fieldNames };
}

/** One node of a `FlatTree`. Offsets count UTF-16 code units. */
export class FlatNode {
  /** Without `index`, the root. */
  constructor(
    private readonly tree: FlatTree,
    private readonly sourceText: string,
    private readonly index = 0,
  ) {}

  /** The tree of a text that has no grammar: one `ERROR` node. */
  static createUnparsed(text: string): FlatNode {
    const nodes = Int32Array.of(0, 0, text.length, -1, NODE_SIZE);
    return new FlatNode({ nodes, typeNames: ['ERROR'], fieldNames: [] }, text);
  }

  get type(): string {
    return this.tree.typeNames[this.read(KIND) & 0xffff] ?? '';
  }

  get isKeyword(): boolean {
    return this.type.startsWith('"');
  }

  /** The name of the parent's field that holds this node, or an empty string. */
  get field(): string {
    return this.tree.fieldNames[this.read(KIND) >> 16] ?? '';
  }

  /** The parent's type and the field, as in `call_expression.function`. Only the type if there is no field. */
  get slot(): string {
    const { field } = this;
    return (this.parent?.type ?? '') + (field && `.${field}`);
  }

  get start(): number {
    return this.read(START);
  }

  get end(): number {
    return this.read(END);
  }

  get text(): string {
    return this.sourceText.slice(this.start, this.end);
  }

  get parent(): FlatNode | undefined {
    return this.index === 0 ? undefined : this.getNode(this.read(PARENT));
  }

  get isLeaf(): boolean {
    return this.read(SUBTREE_END) === this.index + NODE_SIZE;
  }

  get children(): FlatNode[] {
    const children: FlatNode[] = [];
    for (let index = this.index + NODE_SIZE; index < this.read(SUBTREE_END); index = this.read(SUBTREE_END, index))
      children.push(this.getNode(index));
    return children;
  }

  findChild(field: string): FlatNode | undefined {
    return this.children.find((child) => child.field === field);
  }

  hasChild(type: string): boolean {
    return this.children.some((child) => child.type === type);
  }

  /** This node or the nearest ancestor that has one of `types`. */
  findAncestor(types: readonly string[]): FlatNode | undefined {
    let index = this.index;
    while (index >= 0 && !types.includes(this.getNode(index).type)) index = this.read(PARENT, index);
    return index < 0 ? undefined : this.getNode(index);
  }

  /** In source order. */
  findDescendants(types: readonly string[]): FlatNode[] {
    const descendants: FlatNode[] = [];
    for (let index = this.index + NODE_SIZE; index < this.read(SUBTREE_END); index += NODE_SIZE) {
      if (types.includes(this.tree.typeNames[this.read(KIND, index) & 0xffff] ?? ''))
        descendants.push(this.getNode(index));
    }
    return descendants;
  }

  /** The smallest node of the whole tree that contains `offset`, or else the root. */
  getNodeAt(offset: number): FlatNode {
    let [low, high] = [0, this.tree.nodes.length / NODE_SIZE - 1];
    while (low < high) {
      const middle = (low + high + 1) >> 1;
      if (this.read(START, middle * NODE_SIZE) <= offset) low = middle;
      else high = middle - 1;
    }
    let index = low * NODE_SIZE;
    while (index > 0 && this.read(END, index) <= offset) index = this.read(PARENT, index);
    return this.getNode(index);
  }

  private getNode(index: number): FlatNode {
    return new FlatNode(this.tree, this.sourceText, index);
  }

  private read(property: number, index = this.index): number {
    return this.tree.nodes[index + property] ?? 0;
  }
}
