import { total, type Item } from './cart';
import { formatPrice } from './money';

function line(item: Item): string {
  return `${item.name}: ${formatPrice(item.cents)}`;
}

export function receipt(items: Item[]): string {
  return [...items.map(line), `Total: ${total(items)}`].join('\n');
}
