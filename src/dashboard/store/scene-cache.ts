import type { Size } from '../scene/layout.ts';
import { composeScene, type Scene, type SceneInputs } from '../scene/scene.ts';
import type { UiState } from '../state.ts';

type Composed = Size & { inputs: SceneInputs; scene: Scene };

const hasFields = <T extends object>(whole: T, part: Partial<T>): boolean =>
  (Object.keys(part) as (keyof T)[]).every((field) => whole[field] === part[field]);

/** Caches two scenes: the last one, and the one that the next key will probably ask for. */
export class SceneCache {
  #last: Composed | undefined;
  #prepared: (Composed & { base: SceneInputs }) | undefined;

  of(inputs: SceneInputs, size: Size): Scene {
    const fits = (known: Composed | undefined): boolean =>
      known?.inputs === inputs && known.columns === size.columns && known.rows === size.rows;
    if (!fits(this.#last)) this.#last = fits(this.#prepared) ? this.#prepared : this.#compose(inputs, size);
    return (this.#last as Composed).scene;
  }

  /** Composes a scene ahead of time. `inputs` must differ from `base` only in what is selected. */
  prepare(inputs: SceneInputs, size: Size, base: SceneInputs): void {
    this.#prepared = { ...this.#compose(inputs, size), base };
  }

  /** The inputs of the prepared scene, if applying `changes` to `current` would give the same. */
  preparedFor(current: SceneInputs, { selected, ...changes }: Partial<UiState>): SceneInputs | undefined {
    if (!selected || this.#prepared?.base !== current) return undefined;
    const { inputs } = this.#prepared;
    const selectsSame = hasFields(inputs.ui.selected, selected) && hasFields(selected, inputs.ui.selected);
    return selectsSame && hasFields(inputs.ui, changes) ? inputs : undefined;
  }

  #compose(inputs: SceneInputs, { columns, rows }: Size): Composed {
    return { inputs, columns, rows, scene: composeScene(inputs, { columns, rows }, this.#last?.scene) };
  }
}
