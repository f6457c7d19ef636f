import { Refusal } from '../../base/refusal.ts';
import { firstChars } from '../../base/text.ts';

const EXAMPLES = 'Try "9am", "every 15m", "weekdays 08:00", "mon,wed 7pm", "0 9 1 * *", "in 20m" or "tomorrow 9am".';

export function badSchedule(typed: string, reason: string): Refusal {
  const shown = JSON.stringify(firstChars(typed, 80));
  return new Refusal('invalid', `cannot use ${shown} as a schedule: ${reason}`, EXAMPLES);
}
