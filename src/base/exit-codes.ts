/** As `timeout`, Ctrl-C and `kill -9` would leave them. */
export const EXIT_CODES = { timed_out: 124, cancelled: 130, lost: 137 } as const;
