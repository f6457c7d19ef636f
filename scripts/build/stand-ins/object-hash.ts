/** ink-table hashes each row only to make a React key, which does not need `node:crypto`. */
export function sha1(row: object): string {
  return JSON.stringify(row);
}
