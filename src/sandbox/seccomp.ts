import { constants } from 'node:os';

const { EPERM, ENOSYS } = constants.errno;

/** Names each system call by its numbers on x86-64 and on arm64. */
type Numbers = readonly [x64: number, arm64: number];

/**
 * Lists parts of the kernel that builds and tests do without, and through which sandboxes are usually escaped. `ptrace`
 * is not among them: LeakSanitizer and debuggers need it, and it reaches only the command's own processes.
 */
const FORBIDDEN: Record<string, Numbers> = {
  add_key: [248, 217],
  request_key: [249, 218],
  keyctl: [250, 219],
  bpf: [321, 280],
  perf_event_open: [298, 241],
  userfaultfd: [323, 282],
  syslog: [103, 116],
  open_by_handle_at: [304, 265],
  setns: [308, 268],
  mount: [165, 40],
  umount2: [166, 39],
  pivot_root: [155, 41],
  open_tree: [428, 428],
  move_mount: [429, 429],
  fsopen: [430, 430],
  fsconfig: [431, 431],
  fsmount: [432, 432],
  fspick: [433, 433],
  mount_setattr: [442, 442],
  open_tree_attr: [467, 467],
  init_module: [175, 105],
  finit_module: [313, 273],
  delete_module: [176, 106],
  kexec_load: [246, 104],
  kexec_file_load: [320, 294],
};

/** Lists calls that seem absent, so that programs use an older one. A filter cannot read the flags of `clone3`. */
const ABSENT: Record<string, Numbers> = {
  clone3: [435, 435],
  io_uring_setup: [425, 425],
  io_uring_enter: [426, 426],
  io_uring_register: [427, 427],
};

const CLONE: Numbers = [56, 220];
const UNSHARE: Numbers = [272, 97];
const IOCTL: Numbers = [16, 29];
const SOCKET: Numbers = [41, 198];
const CLONE_NEWUSER = 0x10000000;
const [TIOCSTI, TIOCLINUX] = [0x5412, 0x541c];
// This reaches the host of a virtual machine, whatever the network namespace.
const AF_VSOCK = 40;
const X32_CALLS = 0x40000000;

const ARCHITECTURES: Partial<Record<string, { column: 0 | 1; id: number }>> = {
  x64: { column: 0, id: 0xc000003e },
  arm64: { column: 1, id: 0xc00000b7 },
};

/** Holds an instruction of classic BPF. A jump's two counts are how many to skip if its test holds, and if not. */
type Instruction = readonly [code: number, ifTrue: number, ifFalse: number, value: number];
const [EQUALS, AT_LEAST, HAS_BITS] = [0x15, 0x35, 0x45];
const [CALL, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT] = [0, 4, 16, 24];
const load = (offset: number): Instruction => [0x20, 0, 0, offset];
const fail = (errno: number): Instruction => [0x06, 0, 0, 0x50000 | errno];
const ALLOW: Instruction = [0x06, 0, 0, 0x7fff0000];
const when = (test: number, value: number, ...then: Instruction[]): Instruction[] => [
  [test, 0, then.length, value],
  ...then,
];

/** Builds the filter as bubblewrap takes it, or nothing on a processor that has none. */
export function seccompFilter(arch: string = process.arch): Buffer | undefined {
  const architecture = ARCHITECTURES[arch];
  if (!architecture) return undefined;
  const on = (call: Numbers, ...then: Instruction[]) => when(EQUALS, call[architecture.column], ...then);
  const forbidIf = (argument: number, test: number, ...values: number[]) => [
    load(argument),
    ...values.flatMap((value) => when(test, value, fail(EPERM))),
    ALLOW,
  ];
  const program: Instruction[] = [
    // 32-bit calls have other numbers, and would slip past the lists.
    load(ARCHITECTURE),
    [EQUALS, 1, 0, architecture.id],
    fail(ENOSYS),
    load(CALL),
    ...when(AT_LEAST, X32_CALLS, fail(ENOSYS)),
    ...Object.values(FORBIDDEN).flatMap((call) => on(call, fail(EPERM))),
    ...Object.values(ABSENT).flatMap((call) => on(call, fail(ENOSYS))),
    // Every other kind of namespace takes a capability, which only a new user namespace would give.
    ...[CLONE, UNSHARE].flatMap((call) => on(call, ...forbidIf(FIRST_ARGUMENT, HAS_BITS, CLONE_NEWUSER))),
    ...on(IOCTL, ...forbidIf(SECOND_ARGUMENT, EQUALS, TIOCSTI, TIOCLINUX)),
    ...on(SOCKET, ...forbidIf(FIRST_ARGUMENT, EQUALS, AF_VSOCK)),
    ALLOW,
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, ifTrue, ifFalse, value], index) => {
    bytes.writeUInt16LE(code, index * 8);
    bytes.set([ifTrue, ifFalse], index * 8 + 2);
    bytes.writeUInt32LE(value, index * 8 + 4);
  });
  return bytes;
}
