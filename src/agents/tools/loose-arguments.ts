import type { JsonSchema } from './tool.ts';

const MOST_DEPTH = 8;

function isRecord(value: unknown): value is Record<string, unknown> {
  return typeof value === 'object' && value !== null && !Array.isArray(value);
}

/** The types that a schema allows. None when it does not say. */
function typesOf(schema: unknown): unknown[] {
  if (!isRecord(schema)) return [];
  return [schema.type ?? [], [schema.anyOf ?? schema.oneOf ?? []].flat().flatMap(typesOf)].flat();
}

function fits(value: unknown, types: unknown[]): boolean {
  if (value === null) return types.includes('null');
  if (typeof value === 'number' && types.includes('integer')) return true;
  return types.includes(Array.isArray(value) ? 'array' : typeof value);
}

/** A string as the JSON that it holds, and a number or a boolean as a string. */
function otherReading(value: unknown): unknown {
  if (typeof value !== 'string') return typeof value === 'object' ? value : String(value);
  try {
    return JSON.parse(/^\s*(true|false)\s*$/i.test(value) ? value.toLowerCase() : value);
  } catch {
    return value;
  }
}

function converted(value: unknown, types: unknown[]): unknown {
  const meant = otherReading(value);
  if (fits(meant, types)) return meant;
  if (meant === null && types.includes('object')) return {};
  return types.includes('array') && value !== null ? [value] : value;
}

/**
 * Coerces a model's arguments to the schema. Many write `"2"` for 2, `"true"` for true, a list as JSON text or as its
 * only item, and null or `""` for an omitted argument. A value that has the right type is never changed.
 */
export function asMeant(given: unknown, schema: JsonSchema, depth = 0): unknown {
  const types = typesOf(schema);
  if (types.length === 0 || depth > MOST_DEPTH) return given;
  const value = fits(given, types) ? given : converted(given, types);
  const { items, properties } = schema;
  if (Array.isArray(value) && isRecord(items)) return value.map((item) => asMeant(item, items, depth + 1));
  if (!isRecord(value) || !isRecord(properties)) return value;
  const entries = Object.entries(value).flatMap(([name, field]) => {
    const wanted = properties[name];
    if (!isRecord(wanted)) return [[name, field]];
    const fieldTypes = typesOf(wanted);
    const leftOut =
      [undefined, null, '', 'null', 'None'].includes(field as string) &&
      fieldTypes.length > 0 &&
      !fits(field, fieldTypes);
    return leftOut ? [] : [[name, asMeant(field, wanted, depth + 1)]];
  });
  return Object.fromEntries(entries);
}
