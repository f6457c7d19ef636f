/** The shell's conventional codes for timeout(1), SIGINT and SIGKILL. */
export const EXIT_CODES = { timed_out: 124, cancelled: 130, lost: 137 } as const;
