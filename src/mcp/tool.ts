import * as v from 'valibot';
import type { Context } from '../base/context.ts';
import { type Damage, damageRefusal } from '../base/files/damage.ts';
import { Refusal } from '../base/refusal.ts';
import { type Chat, chatOf } from '../chats/chat.ts';

export interface McpCall<Args> {
  context: Context;
  args: Args;
  /** Whether the client has cancelled the call or gone away. */
  abandoned(): boolean;
  /** Lets later calls go first, for an action that is about to wait. */
  stepAside(): void;
  /** A text argument that this action cannot do without. */
  need(name: keyof Args & string): string;
  /** Adds a note in a separate content block, so that the result itself keeps Python Arka's shape. */
  note(remark: string | undefined | false): void;
}

/** A string is sent as it is, and anything else as JSON. */
export type Handler<Args> = (call: McpCall<Args>) => unknown;

export interface McpTool {
  name: string;
  description: string;
  fields: v.ObjectEntries;
  /** The first is the default. */
  actions: Record<string, Handler<never>>;
  /** The actions that change nothing. */
  reads: string[] | 'all';
}

export type ArgsOf<Fields extends v.ObjectEntries> = v.InferOutput<v.ObjectSchema<Fields, undefined>>;

function field<T>(schema: v.GenericSchema<T>, description: string): v.GenericSchema<T | undefined> {
  return v.optional(v.pipe(schema, v.description(description)));
}

export const textField = (description: string): v.GenericSchema<string | undefined> => field(v.string(), description);

export const flagField = (description: string): v.GenericSchema<boolean | undefined> => field(v.boolean(), description);

export const numberField = (description: string): v.GenericSchema<number | undefined> => field(v.number(), description);

export const idField = (description: string): v.GenericSchema<string | number | undefined> =>
  field(v.union([v.string(), v.number()]), description);

export const listField = (description: string): v.GenericSchema<string[] | string | undefined> =>
  field(v.union([v.array(v.string()), v.string()]), description);

/** Clamps the limit instead of refusing it, as Python Arka does. */
export function limitOf(given: number | undefined, fallback: number, most: number): number {
  return Math.max(1, Math.min(most, Math.floor(given || fallback)));
}

export function chatFrom(channel: string | undefined, chatId: string | number | undefined): Chat {
  if (typeof chatId === 'number' && !Number.isSafeInteger(chatId)) {
    throw new Refusal('invalid', 'that chat id lost digits as a JSON number', 'Send it as a string.');
  }
  return chatOf(channel, chatId?.toString());
}

export function damageNote(damaged: (Damage | undefined)[]): string {
  return damaged.flatMap((damage) => (damage ? damageRefusal(damage).message : [])).join('\n');
}

export function cutNote(shown: number, total: number): string | false {
  return shown < total && `Showing ${shown} of ${total}.`;
}
