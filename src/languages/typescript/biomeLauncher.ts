// Runs the script in its arguments with a cache directory of its own. Biome's proxy connects to the daemon whose socket
// is in that directory, and a daemon that is shared with the editor holds only one text for each file.
import { spawn } from 'node:child_process';
import { mkdtempSync, rmSync } from 'node:fs';
import { tmpdir } from 'node:os';
import path from 'node:path';

// The temporary directory of macOS is too long for a socket path.
const directory = mkdtempSync(path.join(process.platform === 'darwin' ? '/tmp' : tmpdir(), 'sightline-biome-'));
process.on('exit', () => rmSync(directory, { recursive: true, force: true }));
process.on('SIGTERM', () => process.exit(1));

const env = { ...process.env, HOME: directory, XDG_CACHE_HOME: directory };
spawn(process.execPath, process.argv.slice(2), { env, stdio: 'inherit' }).on('exit', (code) => process.exit(code ?? 1));
