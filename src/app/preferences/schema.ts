import * as v from 'valibot';

export const THEME_NAMES = ['auto', 'dark', 'light', 'mono'] as const;
export const SORT_ORDERS = ['recent', 'name', 'turns'] as const;

const oneOf = <const Options extends readonly [string, ...string[]]>(
  options: Options,
): v.GenericSchema<unknown, Options[number]> =>
  v.optional(v.pipe(v.string(), v.trim(), v.toLowerCase(), v.picklist(options)), options[0]);

export const preferencesSchema = v.object({
  theme: oneOf(THEME_NAMES),
  sort: oneOf(SORT_ORDERS),
  ascii: v.optional(v.boolean(), false),
  /** The bell and a terminal notification, when a run ends or asks. */
  notify: v.optional(v.boolean(), true),
  /** Whether clicks and the wheel go to the dashboard. Otherwise the terminal has them, to select text. */
  mouse: v.optional(v.boolean(), true),
  /** Keys by action id. They replace that action's own keys. */
  keys: v.optional(v.record(v.string(), v.union([v.string(), v.array(v.string())])), {}),
});

export type Preferences = v.InferOutput<typeof preferencesSchema>;

export function defaultPreferences(): Preferences {
  return v.parse(preferencesSchema, {});
}

/** What the person has dealt with. It is kept between dashboards, and holds no text or name of any chat. */
export const marksSchema = v.object({
  /** When a dashboard first opened. Chats count as read up to then. */
  since: v.number(),
  /** The activity time up to which each chat has been read, by fingerprint. */
  read: v.record(v.string(), v.number()),
  /** When each concern was dismissed, by the fingerprint of its id. */
  dismissed: v.record(v.string(), v.number()),
});

export type Marks = v.InferOutput<typeof marksSchema>;
