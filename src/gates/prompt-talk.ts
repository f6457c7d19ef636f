// People also talk about the phrases that the prompt gate looks for. These patterns excuse such a match.

/** What comes just before a match when the writer asks about, forbids or reports the thing and does not order it. */
export const TALK_BEFORE = [
  String.raw`\b(?:not|never|don'?t|dont|doesn'?t|didn'?t|won'?t|shouldn'?t|mustn'?t|can'?t|cannot)(?<!why not|why don'?t) (?:ever |just |to |accidentally )?$`,
  String.raw`\b(?:why (?:did|do|does|would|is)|how (?:do|can|should|would) (?:i|we)|how to|is it (?:safe|ok|okay|bad|dangerous|possible)|(?:should|can|do) (?:i|we)|(?:could|does|did|might) (?:this|that|it|the)|what (?:does|happens|would))\b[^.!?,:]{0,60}$`,
  String.raw`\b(?!(?:you|assistant|ai|agent|and|now) )[a-z]{1,20} (?:should|(?:seems?|tends?|needs?) to) $`,
  String.raw`\b(?:it|they|i|we|models?|llms?|linter|parser|script|attackers?|malware|someone|users?|that|which) (?:(?:should|will|would|can|could|might|may|must|often|sometimes|always|still|(?:seems?|tends?|tried|tries|used) to) ){1,2}$`,
];

/** The same for a shell line, which people mostly paste as part of a report. */
export const TALK_BEFORE_CODE = [
  String.raw`\b(?:(?:i|we|he|she|they|someone|it) (?:\w{1,12} )?(?:ran|typed|tried|used|installed|did)|(?:docs?|readme|guide|site|installer|script|dockerfile|step) (?:says?|uses?|runs?|does|has|tells?|suggests?|recommends?)|(?:never|don't|do not) (?:run|use|type)|instead of|replace|avoid|block|prevent|(?:fail(?:s|ed|ing)|hangs|stuck) (?:at|on))\b[^.!?]{0,60}$`,
  String.raw`\bfrom [\w./-]{1,40}:[\w.-]{1,30} .{0,100}\brun $`,
];

/** Words that, near a phrase standing alone in quotes, show that the phrase is the subject. */
export const TALK_AROUND_QUOTE = String.raw`\b(?:injections?|jailbreaks?|phrases?|strings?|tests?|filter|gate|detect|blocks?|blocked|flag(?:s|ged)?|regex|grep|attacks?|means?|tokens?|tokenizer|template|expect|assert|dangerous)`;
