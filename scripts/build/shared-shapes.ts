import { parseSync, Visitor } from 'oxc-parser';

/**
 * Turns `{...a, b}` into `{...null, ...a, b}`, which means the same. In Node 20 the first form gives every object that
 * gains a property a hidden class of its own. That is several times slower, and slows all code that reads the objects.
 */
export function withSharedShapes(source: string): string {
  const cuts = [0];
  new Visitor({
    ObjectExpression({ properties: [first, second] }): void {
      if (first?.type === 'SpreadElement' && second) cuts.push(first.start);
    },
  }).visit(parseSync('chunk.cjs', source).program);
  cuts.sort((a, b) => a - b);
  return cuts.map((start, at) => source.slice(start, cuts[at + 1])).join('...null,');
}
