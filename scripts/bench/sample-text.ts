/** Seeded chat text: short questions and longer answers, some with Markdown and some beyond ASCII. */

const WORDS =
  `the a of to and in is for on with that this it we can will not after before when deploy build test staging
release branch merge review queue worker cache index query latency retry timeout config token schema migration backup
disk memory error warning request reply summary meeting invoice calendar draft notes today tomorrow failed passed looks
fine again still about every`.split(/\s+/);
const BEYOND_ASCII = ['café', 'naïve', '—', '“quoted”', '部署完成', 'готово', 'ठीक है', '✓', '🚀', '👍🏽'];

export class SampleText {
  #state: number;

  constructor(seed: number) {
    this.#state = seed;
  }

  /** From 0 to just under `limit`, by the Park-Miller generator. */
  below(limit: number): number {
    this.#state = (this.#state * 48_271) % 2_147_483_647;
    return Math.floor((this.#state / 2_147_483_647) * limit);
  }

  pick<T>(choices: readonly T[]): T {
    return choices[this.below(choices.length)] as T;
  }

  words(least: number, most: number): string {
    const length = least + this.below(most - least + 1);
    return Array.from({ length }, () => this.pick(this.below(100) === 0 ? BEYOND_ASCII : WORDS)).join(' ');
  }

  question(): string {
    return `${this.words(3, 25)}?`;
  }

  answer(): string {
    const blocks = Array.from({ length: this.pick([1, 1, 1, 1, 2, 2, 3, 6]) }, () => this.#block());
    return blocks.join('\n\n');
  }

  #block(): string {
    const lines = (lead: string): string => [1, 2, 3].map(() => lead + this.words(3, 9)).join('\n');
    switch (this.below(12)) {
      case 0:
        return `## ${this.words(2, 4)}\n\n${lines('- ')}`;
      case 1:
        return `\`\`\`sh\n${lines('')}\n\`\`\``;
      case 2:
        return `${this.words(4, 12)} **${this.words(1, 3)}** and \`${this.words(1, 1)}\`.`;
      default:
        return `${this.words(8, 50)}.`;
    }
  }
}
