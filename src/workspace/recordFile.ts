// Files of JSON lines in Sightline's state directory. They hold source text, so only their owner can read them.
import fs from 'node:fs';
import path from 'node:path';
import { createInterface } from 'node:readline';

const CHUNK_LENGTH = 1024 * 1024;

export async function appendRecords(file: string, records: Iterable<object>): Promise<void> {
  fs.mkdirSync(path.dirname(file), { recursive: true, mode: 0o700 });
  // The leading line break separates these records from a line that a crash truncated.
  let chunk = '\n';
  for (const record of records) {
    chunk += `${JSON.stringify(record)}\n`;
    if (chunk.length < CHUNK_LENGTH) continue;
    await fs.promises.appendFile(file, chunk, { mode: 0o600 });
    chunk = '';
  }
  await fs.promises.appendFile(file, chunk, { mode: 0o600 });
}

/** Skips a line that a crash or a full disk truncated. */
export async function readRecords<Entry>(file: string): Promise<Entry[]> {
  const records: Entry[] = [];
  for await (const line of createInterface({ input: fs.createReadStream(file), crlfDelay: Infinity })) {
    try {
      if (line !== '') records.push(JSON.parse(line) as Entry);
    } catch (error) {
      if (!(error instanceof SyntaxError)) throw error;
    }
  }
  return records;
}
