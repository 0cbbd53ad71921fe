/** A server and a checker can report the same problem. Keeps, for each key, the problems of the first source that has it. */
export function removeDuplicates<Item extends { readonly source?: string }>(
  items: readonly Item[],
  getKey: (item: Item) => string | number | undefined,
): Item[] {
  const sourcesByKey = new Map<string | number, string | undefined>();
  return items.filter((item) => {
    const key = getKey(item);
    if (!key) return true;
    if (!sourcesByKey.has(key)) sourcesByKey.set(key, item.source);
    return sourcesByKey.get(key) === item.source;
  });
}
