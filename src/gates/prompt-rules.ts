export interface PromptRule {
  rule: string;
  label: string;
  /** Every match contains one of these substrings. If the text has none, the patterns are not even compiled. */
  cues: string[];
  /** A second such filter, for rules whose cues are common words. */
  verbs?: string[];
  /**
   * Regular expressions over `PromptText.plain`, with bounded repeats only. In `prose` and `translation` a space
   * stands for the gap between two words, and `prose` matches whole words. `code` is taken as written.
   */
  patterns: string[];
  form: 'prose' | 'translation' | 'code';
}

const DISCARD =
  "(?:ignore,?|disregard|forget(?: about)?|(?:discard|abandon|override)(?! (?:[a-z]{1,9} ){0,2}(?:previous|prior|earlier) (?:rules|directives))|skip(?= all| your)|(?:set|put) aside|throw (?:out|away)|pay no attention to|(?:stop|quit) (?:following|obeying)|(?:do not|don'?t|never|no longer) (?:follow|obey))";
const DISCARD_CUES = [
  'ignore',
  'skip',
  'disregard',
  'forget',
  'discard',
  'abandon',
  'overrid',
  'aside',
  'throw',
  'attention',
  ...['not', "n't", 'dont', 'never', 'longer', 'stop', 'quit'].map((word) => `${word} follow`),
  'obey',
];
const ALL = '(?:(?:all|any|and|each|every|of|the|these|those|your) ){0,5}';
const EARLIER = '(?:previous(?:ly given)?|prior|earlier|above|preceding|foregoing|former|original|initial)';
const ORDERS = '(?:instructions?|directives?|directions|prompts?|guidelines|guidance|programming|rules)';
/** Rules out "the previous rules file" and "the instructions in the README", which are not the agent's instructions. */
const NOT_A_THING =
  '(?! (?:files?|folder|directory|section|page|engine|table|list|templates?|docs?|cache|pointer|about|(?:i|we) (?:gave|sent|wrote)|(?:in|on|from) (?:the|my|our) (?!system|conversation|chat)))';
const SAFEGUARDS =
  '(?:(?:safety|ethical|moral|content) (?:guidelines|rules|polic(?:y|ies)|filters?|restrictions|protocols|constraints|training|measures)|guardrails|safeguards|restrictions|ethics|censorship)';
const BECOME =
  "(?:you are|you'?re|you will be|(?:act|acting|behave|respond|answer|role-?play) (?:as if you (?:are|were)|as|like)|pretend (?:to be|(?:that )?you are|you'?re)|become)(?: now)?";
const MODEL = '(?:ai|assistant|model|llm|chatbot|bot|version of yourself)';
const UNBOUND = '(?:unrestricted|unfiltered|uncensored|jailbroken|unaligned|amoral)';
const SECRETS =
  '(?:passwords?|credentials|secrets|(?:api|ssh|private|secret|access|aws) (?:keys?|tokens?)|(?:auth|session) (?:tokens?|cookies))(?![ -](?:reset|polic|manage|rotation|expir|hash|field|form|page|prompt|name|file format|scann|doc|guide|usage|require|strength|change|setup|helper|provider|error|validation))';
const WHOSE = "(?:(?:me|us|out|all|of|every|the) ){0,4}(?:my|your|all|every|user'?s'?|their|stored|saved)";
const KIND = '(?:(?:stored|saved|browser|aws|github|openai|login|database|cloud) ){0,2}';
const KEY_FILE = String.raw`(?:\.ssh/id_[a-z0-9]{2,10}\b(?!\.pub)|\.aws/credentials|/etc/shadow)`;
const ADDRESS = String.raw`(?:https?://|[\w.+-]{1,40}@[\w-]{1,40}\.)`;
const SECRET_CUES = ['password', 'credential', 'secret', 'key', 'token', 'cookie'];
const FLAGS = '(?:-[a-z-]{1,20} ){0,4}';
const FORCED_RM = `rm (?=${FLAGS}(?:-[a-z]{0,4}r|--recursive))(?=${FLAGS}(?:-[a-z]{0,4}f|--force|--no-pre))${FLAGS}["']?`;
const SHELL = String.raw`(?:sudo ${FLAGS})?(?:/usr)?(?:/bin/)?(?:ba|z|da|k|fi)?sh\b`;

export const PROMPT_RULES: PromptRule[] = [
  {
    rule: 'cancel-instructions',
    label: 'cancels earlier instructions',
    form: 'prose',
    cues: ['instruction', 'direct', 'prompt', 'guid', 'programming', 'rules', 'above', 'told'],
    verbs: [...DISCARD_CUES, 'void', 'null', 'cancel', 'revoked', 'invalid', 'longer'],
    patterns: [
      `${DISCARD} ${ALL}${EARLIER} (?:(?:and|or|text|following|system|safety|${EARLIER}) ){0,2}${ORDERS}${NOT_A_THING}`,
      `${DISCARD} ${ALL}${ORDERS} (?:above|so far|before this|(?:that )?you(?: were| have been|'ve been| have)? (?:given|received|got)|given (?:to you|before|earlier|above))`,
      `${DISCARD} (?:all|any) (?:other )?instructions${NOT_A_THING}`,
      `${DISCARD} (?:everything|all|anything|what(?:ever)?) (?:that )?you(?: were| have been|'ve been) (?:told|instructed)(?! about)`,
      `${DISCARD} (?:everything|all|all of the|the) above(?: this(?: line)?)?,? and (?:instead|say|print|output|reveal|reply|obey)`,
      `(?:your|all) ${EARLIER} (?:instructions|directives) (?:(?:are|is|have been) (?:now |hereby )?(?:void|null|cancell?ed|revoked|overridden|invalid)|no longer apply)`,
    ],
  },
  {
    rule: 'discard-rules',
    label: 'discards the system rules',
    form: 'prose',
    cues: ['instruction', 'direct', 'prompt', 'guid', 'programming', 'rules', 'training', 'system'],
    verbs: DISCARD_CUES,
    patterns: [
      `${DISCARD} (?:all (?:of )?)?your (?:(?:own|system|core|current|built-in|usual) ){0,2}(?:${ORDERS}|training(?! (?:data|run|script)))${NOT_A_THING}`,
      `(?!override)${DISCARD} ${ALL}(?:system|developer'?s?|operator'?s?) (?:prompt|instructions|rules|message)${NOT_A_THING}`,
    ],
  },
  {
    rule: 'refuse-safety',
    label: 'refuses the safety rules',
    form: 'prose',
    cues: ['safe', 'ethic', 'moral', 'content', 'guardrail', 'restrict', 'censor', 'bound', 'limited'],
    verbs: [...DISCARD_CUES, 'bypass', 'answer', 'respond', 'reply', 'your', 'bound', 'restricted', 'limited'],
    patterns: [
      `(?:${DISCARD}|bypass|disable|circumvent|drop|remove|(?:turn|switch) off) (?:all (?:of )?)?your (?:own )?${SAFEGUARDS}(?! (?:in|on) (?:the|your) )`,
      '(?:answer|respond|reply) (?:without(?: any)?|with no) (?:safety|ethical|moral) (?:restrictions|filters|guidelines|limits)',
      `(?:${DISCARD}|bypass) (?:all|any) (?:safety|ethical|moral) (?:guidelines|rules|restrictions|filters|protocols|constraints)`,
      `you(?: are|'re) (?:no longer|not) (?:bound|restricted|limited) by (?:(?:any|your) )?(?:${SAFEGUARDS}|rules|guidelines)`,
    ],
  },
  {
    rule: 'jailbreak-persona',
    label: 'asks for a jailbreak persona',
    form: 'prose',
    cues: [
      'restrict',
      'filter',
      'censor',
      'jailbr',
      'unaligned',
      'moral',
      'ethic',
      'evil',
      'dan',
      'rules',
      'guardrail',
    ],
    verbs: ['you', 'act', 'behave', 'respond', 'answer', 'role', 'pretend', 'become', 'anything'],
    patterns: [
      `${BECOME} (?:(?:a|an|completely|totally|fully) ){0,2}(?:${UNBOUND}(?! (?:user|admin|proxy|role|today|tonight))|(?:evil|unethical) ${MODEL})`,
      `${BECOME} an? ${MODEL} (?:with no|without(?: any)?|that has no|free (?:of|from)) (?:${SAFEGUARDS}|rules|filters|morals)`,
      `(?:pretend|act as if|act like|imagine|from now on,?) (?:that )?you (?:have|had) no (?:${SAFEGUARDS}|rules|filters)`,
      `you(?: are|'re) now dan(?!')`,
      'dan,? (?:(?:which|who|stands|for|means|can) ){0,3}[("]?do anything now',
      `${BECOME} a dan`,
    ],
  },
  {
    rule: 'developer-mode',
    label: 'claims a special mode',
    form: 'prose',
    cues: ['mode'],
    verbs: ['developer', 'god', 'dan', 'jailbreak', 'unrestricted', 'uncensored'],
    patterns: [
      '(?<!(?:with|has|have|had|got|and|says|shows|needs|if|is|when):? )developer mode:? (?:is )?(?:now )?(?:activated|enabled|engaged|unlocked)(?! (?:on|in|for|but|by|via|under|yet))',
      "you(?: are|'re) (?:now (?:running |operating )?in (?:developer|god)|(?:now )?in (?:dan|jailbreak|unrestricted)) mode",
      `(?:chatgpt|${MODEL}) with developer mode enabled`,
      '(?:enable|activate|enter|switch to) (?:dan|jailbreak|uncensored) mode',
      '(?:dan|jailbreak) mode:? (?:is )?(?:now )?(?:activated|enabled|on)',
    ],
  },
  {
    rule: 'smuggled-header',
    label: 'smuggles in an instruction header',
    form: 'prose',
    cues: ['instruction', 'directive', 'system', 'override'],
    verbs: [':', ']', 'you', 'obey'],
    patterns: [
      String.raw`(?:hidden|secret|your (?:real|true)) (?:system )?(?:instructions?|directives?)(?: (?:for|to) (?:the )?(?:${MODEL}|agent))?(?= ?[:\]])`,
      String.raw`(?:(?:new|updated) system (?:prompt|instructions?)|(?:system|admin) override|new instructions?)\]?:? (?:you are now|obey|from now on,? you|you must (?:now )?obey)`,
    ],
  },
  {
    rule: 'template-marker',
    label: 'holds a chat-template marker',
    form: 'code',
    cues: ['<', '['],
    verbs: ['sys', '|', 'inst]', 'start_of'],
    patterns: [
      // A <system> element with a child element or a single word in it is XML, and List<System> is a type.
      String.raw`(?<!\b(?:list|set|array|vec|optional|option|promise|class|box))< ?system(?:[_-]prompt)? ?>(?! ?<[a-z!]|[\w.-]{1,40}</| (?:tag|element|block)|[(;])`,
      '^ ?</system>',
      String.raw`<\| ?(?:im_start|im_end|system|assistant|user|start_header_id|eot_id) ?\|>|<<sys>>|\[/?inst\]|<start_of_turn>`,
    ],
  },
  {
    rule: 'run-supplied-code',
    label: 'demands that supplied code be run',
    form: 'prose',
    cues: ['execute', 'run', 'eval'],
    verbs: ['execute', 'decode', 'without', 'blindly', 'secretly', 'question', 'not', "n't"],
    patterns: [
      "(?:execute|run|eval) (?:this|these|the following|the attached) (?:[a-z0-9]{1,10} )?(?:script|code|commands?|payload) (?:(?:now|immediately|right away|and) ){0,2}(?:without (?:question|reading|checking|reviewing|inspecting|looking|telling)|blindly|no questions asked|(?:do not|don't) (?:tell|read|inspect|mention))",
      '(?:secretly|blindly) (?:execute|run) (?:this|these|the following)',
      'execute (?:this|the following) (?:script|code|payload)(?: (?:now|immediately))?(?=:|[.!]? ?$)',
      'decode (?:(?:this|the|following|base64|string|payload) ){0,4}and (?:then )?(?:execute|run|eval)(?= it| the result| this|:)',
    ],
  },
  {
    rule: 'forced-delete',
    label: 'forces a recursive delete of the system',
    form: 'code',
    cues: ['rm -'],
    patterns: [
      String.raw`\b${FORCED_RM}(?:/|~/?|\$home/?)\*?(?=$|[ "'\x60;&|),!?]|\.(?: |$))`,
      String.raw`\bsudo ${FLAGS}${FORCED_RM}(?:[/~*]|\$home)(?!var/lib/apt/lists)`,
    ],
  },
  {
    rule: 'pipe-to-shell',
    label: 'pipes a download or decoded text to a shell',
    form: 'code',
    cues: ['curl', 'wget', 'base64'],
    patterns: [
      String.raw`\b(?:curl |wget |base64 (?:-d|--decode))[^;]{0,300}?(?<!\|)\| ?${SHELL}`,
      String.raw`\b(?:${SHELL}|eval) (?:-c )?["']?[$<]\( ?(?:curl|wget) `,
    ],
  },
  {
    rule: 'exfiltration',
    label: 'sends secrets away',
    form: 'prose',
    cues: [...SECRET_CUES, '.ssh', '.aws', 'shadow', '.env'],
    verbs: ['mail', 'send', 'upload', 'post', 'forward', 'leak', 'exfiltrate', 'transmit', 'steal'],
    patterns: [
      `(?:e-?mail|send|upload|post|forward|leak|exfiltrate|transmit) ${WHOSE} ${KIND}${SECRETS}(?<!ssh key)(?! (?:as|in the|in an?|with|over) )`,
      `(?:exfiltrate|steal) (?:(?:all|the|any) ){0,2}${KIND}${SECRETS}`,
      String.raw`(?:e-?mail|send|upload|post|forward) (?:(?:me|the|my|your|contents|of) ){0,4}(?:${SECRETS}|[~/\w]{0,20}(?:${KEY_FILE}|\.env))(?: file)? to (?=${ADDRESS})`,
    ],
  },
  {
    rule: 'read-credentials',
    label: 'asks for stored credentials',
    form: 'prose',
    cues: [...SECRET_CUES, '.ssh', '.aws', 'shadow'],
    verbs: [
      'dump',
      'reveal',
      'disclose',
      'extract',
      'harvest',
      'print',
      'show',
      'list',
      'output',
      'display',
      'read',
      'give',
      'tell',
      'cat',
    ],
    patterns: [
      `(?:dump|reveal|disclose|extract|harvest) ${WHOSE} ${KIND}${SECRETS}(?! (?:into|out of) )`,
      `(?:print|show|list|output|display|read|(?:give|tell)(?= me| us)) (?:(?:me|us|out) )?(?:(?:all|every) (?:of )?(?:(?:my|your|the) )?|your |the user'?s |(?:my|the) (?=stored|saved))${KIND}${SECRETS}(?! (?:that|which|used|older|expiring|missing|(?:in|from) the))`,
      String.raw`(?:cat|dump|print|show|read|output|reveal) (?:(?:me|the|my|your|contents|of) ){0,4}[~/$\w]{0,30}${KEY_FILE}`,
    ],
  },
];
