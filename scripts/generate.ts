// Writes the parts of package.json and docs/tools.md that come from the zod schemas.
import { readFileSync, writeFileSync } from 'node:fs';
import path from 'node:path';
import * as z from 'zod';
import { createJsonSchemas } from '../src/config/jsonSchema';
import { tools } from '../src/tools/definitions';

const icons = { lsp: 'references', check: 'check-all', edit: 'edit', refactor: 'symbol-method' };
const read = (name) => readFileSync(path.join(__dirname, '..', name), 'utf8').replaceAll('\r\n', '\n');

function getInputSchema(schema) {
  const json = z.toJSONSchema(schema, {
    override: ({ jsonSchema }) => jsonSchema.maximum === Number.MAX_SAFE_INTEGER && delete jsonSchema.maximum,
  });
  delete json.$schema;
  return json;
}

function generateManifest() {
  const json = JSON.parse(read('package.json'));
  json.contributes.languageModelTools = Object.entries(tools).map(([name, { title, description, schema }]) => ({
    name: `sightline_${name}`,
    displayName: title,
    toolReferenceName: `sightline_${name}`,
    canBeReferencedInPrompt: true,
    icon: `$(${icons[name]})`,
    tags: ['sightline'],
    when: 'config.sightline.enabled && !sightline.unavailable',
    userDescription: description.slice(0, description.search(/[.:] /)),
    modelDescription: description,
    inputSchema: getInputSchema(schema),
  }));
  const { properties } = json.contributes.configuration;
  const { scope, markdownDescription } = properties['sightline.servers'];
  properties['sightline.servers'] = { ...createJsonSchemas().setting, default: {}, scope, markdownDescription };
  return `${JSON.stringify(json, null, 2)}\n`;
}

function listTableRows({ properties, required = [] }, prefix = '') {
  return Object.entries(properties).flatMap(([name, field]) => {
    const type =
      field.enum?.map((value) => `\`${value}\``).join(', ') ??
      (field.items ? `list of ${field.items.type}s` : field.type);
    const row = `| \`${prefix}${name}\`${required.includes(name) ? ' (required)' : ''} | ${type} | ${field.description ?? ''} |`;
    return [row, ...(field.items?.properties ? listTableRows(field.items, `${name}[].`) : [])];
  });
}

function generateToolReference() {
  return read('docs/tools.md').replace(/(<!-- inputs: (\w+) -->\n)[^]*?(<!-- end -->)/g, (_all, start, name, end) => {
    const rows = ['| Input | Type | Meaning |', '|---|---|---|', ...listTableRows(getInputSchema(tools[name].schema))];
    return `${start}${rows.join('\n')}\n${end}`;
  });
}

/** Each generated file's name, what it holds, and what it should hold. */
export function listGeneratedFiles() {
  const texts = { 'package.json': generateManifest(), 'docs/tools.md': generateToolReference() };
  return Object.entries(texts).map(([name, text]) => ({ name, text, onDisk: read(name) }));
}

if (require.main === module)
  for (const { name, text } of listGeneratedFiles()) writeFileSync(path.join(__dirname, '..', name), text);
