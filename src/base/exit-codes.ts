/** `gated` is Python Arka's code. The others are the shell's codes for timeout(1), SIGINT and SIGKILL. */
export const EXIT_CODES = { gated: 2, timed_out: 124, cancelled: 130, lost: 137 } as const;
