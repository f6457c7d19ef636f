const MiB = 1024 * 1024;

/** Sizes past which Arka refuses. docs/security.md states them for users. */
export const LIMITS = {
  turnChars: 1_000_000,
  idChars: 256,
  searchChars: 500,
  fileBytes: 128 * MiB,
  settingsBytes: MiB,
  runLogBytes: 128 * MiB,
} as const;

export function mebibytes(bytes: number): string {
  return `${Math.round(bytes / MiB)} MiB`;
}
