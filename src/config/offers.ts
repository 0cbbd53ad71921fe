import type { UnavailableServer } from './launch';

const MAX_IGNORED_OFFERS = 5;
const IGNORED_COUNT_KEY = 'offers.ignored';

/** Storage that outlives the window. */
export interface PersistentState {
  get(key: string): unknown;
  update(key: string, value: unknown): PromiseLike<void>;
}

export type Offer = { readonly language: string } & ({ readonly command: string } | { readonly page: string });

/**
 * Decides when to offer a missing server: once per window and language, and not after five ignored offers in a row.
 */
export class Offers {
  private readonly offered = new Set<string>();

  constructor(private readonly state: PersistentState) {}

  async createOffer({ language, install, page }: UnavailableServer): Promise<Offer | undefined> {
    if (language === undefined || this.offered.has(language)) return undefined;
    const installMethod = install === undefined ? page && { page } : { command: install };
    const ignored = Number(this.state.get(IGNORED_COUNT_KEY) ?? 0);
    if (!installMethod || ignored >= MAX_IGNORED_OFFERS || this.state.get(`offers.never:${language}`)) return undefined;
    this.offered.add(language);
    // The count is incremented first, because an offer that stays open until the window closes gets no answer.
    await this.state.update(IGNORED_COUNT_KEY, ignored + 1);
    return { language, ...installMethod };
  }

  async recordAnswer({ language }: Offer, answer: 'accepted' | 'never'): Promise<void> {
    await this.state.update(IGNORED_COUNT_KEY, 0);
    if (answer === 'never') await this.state.update(`offers.never:${language}`, true);
  }
}
