import type { Size } from '../scene/layout.ts';
import { composeScene, type Scene, type SceneInputs } from '../scene/scene.ts';
import type { UiState } from '../state.ts';

type Composed = Size & { inputs: SceneInputs; scene: Scene };

const holds = <T extends object>(whole: T, part: Partial<T>): boolean =>
  (Object.keys(part) as (keyof T)[]).every((field) => whole[field] === part[field]);

/** Composes each scene once: it keeps the last one, and the one that the next key is likely to ask for. */
export class SceneCache {
  #last: Composed | undefined;
  #prepared: (Composed & { after: SceneInputs }) | undefined;

  of(inputs: SceneInputs, size: Size): Scene {
    const fits = (known: Composed | undefined): boolean =>
      known?.inputs === inputs && known.columns === size.columns && known.rows === size.rows;
    if (!fits(this.#last)) this.#last = fits(this.#prepared) ? this.#prepared : this.#compose(inputs, size);
    return (this.#last as Composed).scene;
  }

  /** `inputs` differ from `after` only in what is selected. */
  prepare(inputs: SceneInputs, size: Size, after: SceneInputs): void {
    this.#prepared = { ...this.#compose(inputs, size), after };
  }

  /** The inputs of the prepared scene, if they are what `changes` would make of `current`. */
  preparedFor(current: SceneInputs, { selected, ...changes }: Partial<UiState>): SceneInputs | undefined {
    if (!selected || this.#prepared?.after !== current) return undefined;
    const { inputs } = this.#prepared;
    return holds(inputs.ui, changes) && holds(inputs.ui.selected, selected) && holds(selected, inputs.ui.selected)
      ? inputs
      : undefined;
  }

  #compose(inputs: SceneInputs, { columns, rows }: Size): Composed {
    return { inputs, columns, rows, scene: composeScene(inputs, { columns, rows }, this.#last?.scene) };
  }
}
