import * as z from 'zod';
import { catalog } from './catalog';
import { DEFAULTS, MAX_SERVERS, entrySchema } from './schema';

/**
 * The schemas behind completion in `.lsp.json` (`file`) and in `sightline.servers` (`setting`, which may hold no
 * `$ref`).
 */
export function createJsonSchemas(): { file: object; setting: object } {
  const { properties = {} } = z.toJSONSchema(entrySchema, { target: 'draft-7' });
  for (const [field, value] of Object.entries(DEFAULTS)) Object.assign(properties[field] ?? {}, { default: value });
  const entry = {
    type: 'object',
    properties,
    additionalProperties: false,
    defaultSnippets: [{ label: 'New server', body: { command: '$1', args: [], extensionToLanguage: { '.$2': '$3' } } }],
  };
  const builtIn = Object.fromEntries(
    catalog.map(({ name, language }) => [name, { description: `The built-in server for ${language}.` }]),
  );
  const setting = { type: 'object', maxProperties: MAX_SERVERS, additionalProperties: entry };
  // `patternProperties` applies beside `properties`, where `additionalProperties` would skip the built-in names.
  const servers = { type: 'object', properties: builtIn, patternProperties: { '^(?!\\$schema$|lspServers$)': entry } };
  const file = {
    $schema: 'http://json-schema.org/draft-07/schema#',
    allowComments: true,
    allowTrailingCommas: true,
    definitions: { servers },
    if: { required: ['lspServers'] },
    then: { properties: { lspServers: { $ref: '#/definitions/servers' } } },
    else: { $ref: '#/definitions/servers' },
  };
  return { file, setting };
}
