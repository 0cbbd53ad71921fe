import type { Samples } from './measure';
import type { measureHeap } from './heap';
import type { measureFirstUse, measureSecondChat, Overheads } from './overheads';

/** Samples by candidate, then by task. */
export type Grid = Map<string, Map<string, Samples>>;

/** All that one run has measured. The maps are by project. */
export interface Results {
  warm: Map<string, Grid>;
  cold: Map<string, Grid>;
  /** The extension host's longest block, by interface. */
  blocks: Map<string, Map<string, number>>;
  overheads?: Overheads;
  firstUse?: Awaited<ReturnType<typeof measureFirstUse>>;
  secondChat?: Awaited<ReturnType<typeof measureSecondChat>>;
  heap?: Awaited<ReturnType<typeof measureHeap>>;
}
