// A seccomp BPF program that blocks what namespaces leave open: vsock and other unusual socket families, the kernel's
// keyring, and io_uring, which could open such sockets without a `socket` call.

const ARCHITECTURES: Record<string, { audit: number; socket: number; keyring: number[] }> = {
  x64: { audit: 0xc000003e, socket: 41, keyring: [248, 249, 250] },
  arm64: { audit: 0xc00000b7, socket: 198, keyring: [217, 218, 219] },
};
const IO_URING_SETUP = 425;
/** The x32 ABI offers the same calls under numbers from here on. */
const X32_CALLS = 0x40000000;
/** Unix, IPv4, IPv6 and netlink, which the sandbox's namespaces confine. */
const SOCKET_FAMILIES = [1, 2, 10, 16];

const [LOAD, IF_EQUAL, IF_AT_LEAST, RETURN] = [0x20, 0x15, 0x35, 0x06];
/** Offsets in the kernel's `seccomp_data`. */
const [CALL, ARCHITECTURE, FIRST_ARGUMENT] = [0, 4, 16];
const [ALLOW, NOT_PERMITTED] = [0x7fff0000, 0x00050001];

type Instruction = [code: number, value: number, skipIfTrue?: number, skipIfFalse?: number];

const when = (test: number, value: number, verdict: number): Instruction[] => [
  [test, value, 0, 1],
  [RETURN, verdict],
];
const unless = (value: number, verdict: number): Instruction[] => [
  [IF_EQUAL, value, 1, 0],
  [RETURN, verdict],
];

/** Undefined on a processor whose numbers are not listed. */
export function systemCallFilter(): Buffer | undefined {
  const numbers = ARCHITECTURES[process.arch];
  if (!numbers) return undefined;
  const program: Instruction[] = [
    [LOAD, ARCHITECTURE],
    ...unless(numbers.audit, NOT_PERMITTED),
    [LOAD, CALL],
    ...when(IF_AT_LEAST, X32_CALLS, NOT_PERMITTED),
    ...[...numbers.keyring, IO_URING_SETUP].flatMap((call) => when(IF_EQUAL, call, NOT_PERMITTED)),
    ...unless(numbers.socket, ALLOW),
    [LOAD, FIRST_ARGUMENT],
    ...SOCKET_FAMILIES.flatMap((family) => when(IF_EQUAL, family, ALLOW)),
    [RETURN, NOT_PERMITTED],
  ];
  const bytes = Buffer.alloc(program.length * 8);
  program.forEach(([code, value, skipIfTrue = 0, skipIfFalse = 0], index) => {
    bytes.set([code, 0, skipIfTrue, skipIfFalse], index * 8);
    bytes.writeUInt32LE(value, index * 8 + 4);
  });
  return bytes;
}
