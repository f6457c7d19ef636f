export const GRANTS = ['write', 'shell'] as const;
export type Grant = (typeof GRANTS)[number];

/** What the person is asked to agree to. */
export interface ApprovalRequest {
  grant: Grant;
  summary: string;
  /** The command, or a diff. */
  detail: string;
}
