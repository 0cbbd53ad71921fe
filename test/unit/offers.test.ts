import assert from 'node:assert/strict';
import { Offers } from '../../src/config/offers';
import { useProjects } from '../support/configuration';

describe('offers to install a server', () => {
  const project = useProjects();
  const stored = new Map<string, unknown>();
  const createOffers = () =>
    new Offers({ get: (key) => stored.get(key), update: async (key, value) => void stored.set(key, value) });
  const getUnavailableServer = (file: string) => project({}).getUnavailableServer(file);
  beforeEach(() => stored.clear());

  it('offer the command, or else the page, once per window', async () => {
    const offers = createOffers();
    const createdOffers = await Promise.all(
      ['a.py', 'b.py', 'a.c'].map((file) => offers.createOffer(getUnavailableServer(file))),
    );
    const page = 'https://clangd.llvm.org/installation';
    assert.deepEqual(createdOffers, [
      { language: 'Python', command: 'pip install ty' },
      undefined,
      { language: 'C and C++', page },
    ]);
  });

  it('store "never" for that language only', async () => {
    const offers = createOffers();
    await offers.recordAnswer((await offers.createOffer(getUnavailableServer('a.py')))!, 'never');
    assert.equal(await createOffers().createOffer(getUnavailableServer('a.py')), undefined);
    assert(await createOffers().createOffer(getUnavailableServer('a.go')));
  });

  it('stop after five consecutive ignored offers', async () => {
    await createOffers().createOffer(getUnavailableServer('a.py'));
    await createOffers().recordAnswer((await createOffers().createOffer(getUnavailableServer('a.py')))!, 'accepted');
    const wasOffered = [];
    for (let window = 0; window < 6; window++)
      wasOffered.push((await createOffers().createOffer(getUnavailableServer('a.go'))) !== undefined);
    assert.deepEqual(wasOffered, [true, true, true, true, true, false]);
  });

  it('are not made where installing would not help', async () => {
    const server = project({}, { userServers: { clangd: { command: '/no/such/clangd' } } }).getUnavailableServer('a.c');
    assert.equal(await createOffers().createOffer(server), undefined);
  });
});
