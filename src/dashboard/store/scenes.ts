import type { Size } from '../scene/layout.ts';
import { composeScene, type Scene, type SceneInputs, showTheSame } from '../scene/scene.ts';

/** Composes each scene once: it keeps the last one, and the one that the next key is likely to ask for. */
export class Scenes {
  #last: (Size & { inputs: SceneInputs; scene: Scene }) | undefined;
  #prepared: { inputs: SceneInputs; scene: Scene; after: Scene } | undefined;

  of(inputs: SceneInputs, { columns, rows }: Size): Scene {
    const last = this.#last;
    const isSameSize = last?.columns === columns && last.rows === rows;
    if (isSameSize && last.inputs === inputs) return last.scene;
    const ready = isSameSize ? this.#prepared : undefined;
    const scene =
      ready && ready.after === last?.scene && showTheSame(ready.inputs, inputs)
        ? { ...ready.scene, ui: inputs.ui }
        : composeScene(inputs, { columns, rows }, last?.scene);
    this.#last = { inputs, columns, rows, scene };
    return scene;
  }

  /** It is used only if it comes straight after `after`, from which it takes the lists' scroll. */
  prepare(inputs: SceneInputs, size: Size, after: Scene): void {
    this.#prepared = { inputs, after, scene: composeScene(inputs, size, after) };
  }
}
