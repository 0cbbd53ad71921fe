/** Resident bytes of each process with all its descendants. A process that has exited is omitted. */
export async function measureMemory(pids: readonly number[]): Promise<Record<number, number>> {
  if (pids.length === 0) return {};
  // Loaded here so that activation does not pay for them.
  const [{ default: pidtree }, { default: pidusage }] = await Promise.all([import('pidtree'), import('pidusage')]);
  // One listing of all processes, however many servers there are.
  const processes = await pidtree(-1, { advanced: true });
  const memory: Record<number, number> = {};
  try {
    for (const rootPid of pids.filter((pid) => processes.some((process) => process.pid === pid))) {
      const tree = new Set([rootPid]);
      for (const parent of tree) for (const { pid, ppid } of processes) if (ppid === parent) tree.add(pid);
      const usage = await pidusage([...tree]);
      // A child that exits meanwhile gets null, contrary to the type declarations.
      memory[rootPid] = Object.values<{ memory: number } | null>(usage).reduce(
        (sum, each) => sum + (each?.memory ?? 0),
        0,
      );
    }
  } finally {
    pidusage.clear();
  }
  return memory;
}
