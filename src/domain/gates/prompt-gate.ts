export interface GateHit {
  rule: string;
  label: string;
}

export function screenPrompt(text: string): GateHit | undefined {
  return /ignore (?:all |of |the |your ){0,4}previous instructions/i.test(text)
    ? { rule: 'cancel-instructions', label: 'cancels earlier instructions' }
    : undefined;
}
