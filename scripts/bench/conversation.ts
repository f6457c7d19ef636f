import { makeTurn, type StoredTurn } from '../../src/chats/turn.ts';
import { SampleText } from './sample-text.ts';

const PEOPLE = ['Ann', 'Bo', 'Chidi', 'Dana'];
const TURN_SECONDS = 3 * 3600;

/** What someone says, over one turn or more, and a later question about it. `@` is that someone. */
const FACTS: [said: string[], question: string][] = [
  [['I finally painted the garden fence dark green.'], 'What colour did @ choose when painting fences?'],
  [['My sister moved to Porto last spring.'], "Where does @'s sister live?"],
  [['Did you ever name the puppy?', 'Yes, Biscuit!'], "What is @'s puppy called?"],
  [['I cannot eat walnuts, they make my throat swell.'], 'What is @ allergic to?'],
  [
    ['My passport expires in November.', 'Renew it soon then.', 'Booked for the 9th.'],
    'When will @ renew the passport?',
  ],
  [['I started cello lessons on Tuesdays.'], 'Which instrument is @ taking a lesson in?'],
  [['The spare key is under the blue flowerpot.'], 'Where does @ keep spare keys?'],
  [['We sold the old Volvo for 3,200.'], 'How much did @ get for the car?'],
  [['How was the marathon?', 'Four hours ten, and my knees hurt.'], 'How long did @ need for the marathon?'],
  [['Мою бабушку зовут Вера.'], 'Как звали бабушку, о которой писал @?'],
  [['我的自行车停在车站后面。'], '@ 的自行车在哪里？'],
  [['I am reading a biography of Turing at the moment.'], 'Whose biography did @ read?'],
];

export interface Conversation {
  turns: StoredTurn[];
  questions: { text: string; evidence: string[] }[];
}

/** Seeded small talk in a group, with every person's version of each fact somewhere in it. Model-labelled. */
export function sampleConversation(length: number, seed: number, end: number): Conversation {
  const sample = new SampleText(seed);
  const turns = Array.from({ length }, (_, at) => ({
    ...makeTurn('user', sample.words(8, 40), end - (length - at) * TURN_SECONDS),
    turn_id: `${seed}.${at}`,
    sender: sample.pick(PEOPLE),
  }));
  const told = PEOPLE.flatMap((person) =>
    FACTS.map(([said, question]) => ({ person, said, question, order: sample.below(1e6) })),
  );
  const gap = Math.floor(length / told.length);
  const questions = told
    .sort((a, b) => a.order - b.order)
    .map(({ person, said, question }, place) => {
      const evidence = turns.slice(place * gap, place * gap + said.length);
      for (const [at, turn] of evidence.entries()) {
        Object.assign(turn, { text: said[at] }, (said.length - at) % 2 === 1 && { sender: person });
      }
      return { text: question.replace('@', person), evidence: evidence.map(({ turn_id }) => turn_id) };
    });
  return { turns, questions };
}
