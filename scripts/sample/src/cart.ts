import { formatPrice } from './money';

export interface Item {
  name: string;
  cents: number;
}

export function total(items: Item[]): string {
  const cents = items.reduce((sum, item) => sum + item.cents, 0);
  return formatPrice(cents);
}
