import { openSync, readdirSync, readFileSync } from "node:fs";

const O_CLOEXEC = 0o2000000;

let inherited: { descriptors: readonly number[]; devNull: number } | undefined;

/**
 * `stdio` for a child that gets `pipes` pipes and nothing else. Whoever started this process may have left it open
 * files or sockets, which neither Node nor bubblewrap closes: `/dev/null` takes their place.
 */
export function onlyPipes(pipes: number): ("pipe" | "ignore" | number)[] {
  inherited ??= {
    descriptors: readdirSync("/proc/self/fd").map(Number).filter(survivesExec),
    devNull: openSync("/dev/null", "r"),
  };
  const { descriptors, devNull } = inherited;
  return Array.from({ length: Math.max(pipes - 1, ...descriptors) + 1 }, (_, descriptor) => {
    if (descriptor < pipes) return "pipe";
    return descriptors.includes(descriptor) ? devNull : "ignore";
  });
}

function survivesExec(descriptor: number): boolean {
  try {
    const flags = /^flags:\s+(\d+)/m.exec(readFileSync(`/proc/self/fdinfo/${descriptor}`, "latin1"))?.[1];
    return (Number.parseInt(flags ?? "0", 8) & O_CLOEXEC) === 0;
  } catch {
    // The descriptor that listed the folder is closed by now.
    return false;
  }
}
