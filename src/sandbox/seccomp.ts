import { constants } from "node:os";
import { noSandbox } from "./errors.js";

interface Architecture {
  /** `AUDIT_ARCH_*` of linux/audit.h. */
  readonly audit: number;
  readonly clone: number;
  readonly unshare: number;
  readonly socket: number;
  readonly absent: Readonly<Record<string, number>>;
}

// Memory that no process is charged for (memfd_create, shmget), the caller's kernel keyring, and control of the
// sandbox's first process (ptrace). clone3 and io_uring hide their arguments from a filter; their users fall back.
const ARCHITECTURES: Partial<Record<NodeJS.Architecture, Architecture>> = {
  x64: {
    audit: 0xc000003e,
    clone: 56,
    unshare: 272,
    socket: 41,
    absent: { memfd_create: 319, shmget: 29, add_key: 248, request_key: 249, keyctl: 250, ptrace: 101 },
  },
  arm64: {
    audit: 0xc00000b7,
    clone: 220,
    unshare: 97,
    socket: 198,
    absent: { memfd_create: 279, shmget: 194, add_key: 217, request_key: 218, keyctl: 219, ptrace: 117 },
  },
};
const ABSENT_EVERYWHERE = { io_uring_setup: 425, clone3: 435, memfd_secret: 447 };

const CLONE_NEWUSER = 0x10000000;
const AF_VSOCK = 40;
const X32_SYSCALL_BIT = 0x40000000;

// Classic BPF over `struct seccomp_data`: see seccomp(2).
type Instruction = readonly [code: number, skipIfTrue: number, skipIfFalse: number, operand: number];
const [LOAD, IF_EQUAL, IF_ANY_BIT, RETURN] = [0x20, 0x15, 0x45, 0x06];
const [NUMBER, ARCH, FIRST_ARGUMENT] = [0, 4, 16];
const ALLOW: Instruction = [RETURN, 0, 0, 0x7fff0000];
const failWith = (errno: number): Instruction => [RETURN, 0, 0, 0x00050000 | errno];

/** Closes the ways round the limits and the network namespace that bubblewrap leaves open. */
export function seccompFilter(): Uint8Array {
  const architecture = ARCHITECTURES[process.arch];
  if (!architecture) throw noSandbox(`it supports x64 and arm64 processors, not ${process.arch}`);
  const notImplemented = failWith(constants.errno.ENOSYS);
  const absent = Object.values({ ...architecture.absent, ...ABSENT_EVERYWHERE });
  return assemble([
    [LOAD, 0, 0, ARCH],
    [IF_EQUAL, 1, 0, architecture.audit],
    notImplemented,
    [LOAD, 0, 0, NUMBER],
    [IF_ANY_BIT, 0, 1, X32_SYSCALL_BIT],
    notImplemented,
    ...absent.flatMap((call): Instruction[] => [[IF_EQUAL, 0, 1, call], notImplemented]),
    // In a user namespace of its own, a process could mount a tmpfs of any size.
    ...refuseWhen(architecture.clone, IF_ANY_BIT, CLONE_NEWUSER),
    ...refuseWhen(architecture.unshare, IF_ANY_BIT, CLONE_NEWUSER),
    // A virtual machine's sockets to its host belong to no network namespace.
    ...refuseWhen(architecture.socket, IF_EQUAL, AF_VSOCK),
    ALLOW,
  ]);
}

function refuseWhen(call: number, test: number, firstArgument: number): Instruction[] {
  return [
    [IF_EQUAL, 0, 4, call],
    [LOAD, 0, 0, FIRST_ARGUMENT],
    [test, 0, 1, firstArgument],
    failWith(constants.errno.EPERM),
    ALLOW,
  ];
}

function assemble(program: readonly Instruction[]): Uint8Array {
  const bytes = Buffer.alloc(program.length * 8);
  for (const [index, [code, skipIfTrue, skipIfFalse, operand]] of program.entries()) {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([skipIfTrue, skipIfFalse], index * 8 + 2);
    bytes.writeUInt32LE(operand, index * 8 + 4);
  }
  return bytes;
}
