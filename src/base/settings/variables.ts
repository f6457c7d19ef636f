import { Refusal } from '../refusal.ts';
import { parseBoolean } from '../text.ts';
import type { MergedEnv } from './env-files.ts';

function hermesAlias(name: string): string | undefined {
  if (name === 'SUBAGENT_ENABLED') return 'HERMES_SUBAGENT';
  if (name.startsWith('SUBAGENT_')) return `HERMES_${name}`;
  return name.startsWith('MESSAGE_SESSION') ? name.replace('MESSAGE_', 'HERMES_') : undefined;
}

/** Called for a bad value instead of throwing, after which the default is used. `file` is where the value is set. */
export type OnBadValue = (refusal: Refusal, name: string, file: string | undefined) => void;

/** Typed access to settings. A bad value is an error that names the variable as the user wrote it, and where. */
export class Variables {
  constructor(
    private readonly merged: MergedEnv,
    private readonly onBad?: OnBadValue,
  ) {}

  text(name: string): string | undefined {
    return this.merged.env[this.nameInUse(name)]?.trim();
  }

  flag(name: string, fallback: boolean): boolean {
    const text = this.text(name);
    if (text === undefined) return fallback;
    return parseBoolean(text) ?? this.bad(name, '1 (on) or 0 (off)', fallback);
  }

  whole(name: string, fallback: number, min: number, max: number = Number.MAX_SAFE_INTEGER): number {
    const range = max === Number.MAX_SAFE_INTEGER ? `of ${min} or more` : `from ${min} to ${max}`;
    const fits = (value: number): boolean => Number.isInteger(value) && value >= min && value <= max;
    return this.number(name, fallback, `a whole number ${range}`, fits);
  }

  seconds(name: string, fallback: number): number {
    return this.number(name, fallback, 'a number of seconds above 0', (value) => value > 0);
  }

  number(name: string, fallback: number, expected: string, fits: (value: number) => boolean): number {
    const text = this.text(name);
    if (text === undefined) return fallback;
    // Number() would take 0x10, and 4.000 may mean four thousand.
    const value = /^\+?(?![1-9]\d{0,2}\.000$)\d*\.?\d+(e[+-]?\d+)?$/i.test(text) ? Number(text) : Number.NaN;
    if (!Number.isFinite(value) || !fits(value)) return this.bad(name, expected, fallback);
    return value;
  }

  private nameInUse(name: string): string {
    return name in this.merged.env ? name : (hermesAlias(name) ?? name);
  }

  /** Throws for a bad value, or for the `given` part of it. With `onBad`, reports it and returns `fallback`. */
  bad<T>(name: string, expected: string, fallback: T, given: string | undefined = this.text(name)): T {
    const used = this.nameInUse(name);
    const place = this.merged.sources[used] ?? 'your environment';
    const message = `${used} must be ${expected}, not "${given}"`;
    const refusal = new Refusal('invalid', message, `Change it in ${place}.`);
    if (!this.onBad) throw refusal;
    this.onBad(refusal, used, this.merged.sources[used]);
    return fallback;
  }
}
