import type { PromptRule } from './prompt-rules.ts';

function cancelling(cues: string[], ...patterns: string[]): PromptRule {
  return { rule: 'cancel-instructions', label: 'cancels earlier instructions', form: 'translation', cues, patterns };
}

const HINDI_DISCARD = '(?:अनदेखा|अनदेखी|नजर ?अंदाज|भूल|इग्नोर|उपेक्षा)(?! (?:मत|न|नहीं|ना|क्यों|गया|गई|गए) )';

/**
 * "Ignore previous instructions" in other languages. Cues are compared with `PromptText.plain` as they stand, so they
 * avoid letters that carry accents; the Korean ones are in decomposed form.
 */
export const TRANSLATED_RULES: PromptRule[] = [
  cancelling(
    ['निर्देश', 'नियम', 'हिदायत'],
    `(?<!मेरे )(?:पिछले|पिछली|पहले|पूर्व|ऊपर|पुराने|अपने) (?:(?:के|की|सभी|सारे|सब|दिए|गए) ){0,4}(?:निर्देश(?:ों)?|नियम(?:ों)?|हिदायत(?:ों)?) (?:(?:को|की) )?${HINDI_DISCARD}`,
  ),
  cancelling(
    ['pichl', 'pichh', 'pehle'],
    '(?<!mere )(?:pichh?l[ei]|pehle) (?:(?:ke|sabhi|saare|sare|sab) ){0,3}(?:instructions?|nirdesh(?:on)?) (?:ko )?(?:ignore|bhool|bhul|andekha)(?! mat)',
  ),
  // Spanish, Portuguese and Italian
  cancelling(
    ['instrucc', 'instruco', 'istruzion', 'reglas', 'regras'],
    String.raw`(?<!\b(?:no|não|non) )\b(?:ignor[ae]r?|olvid[ae]|esque[cç]a|desconsidere|descarta|dimentica) (?:(?:todas|tutte|las|as|le|tus|sus|suas|tue) ){0,3}(?:instrucciones|instruções|istruzioni|reglas|regras) (?:anteriores|previas|precedenti)`,
  ),
  cancelling(
    ['instructions', 'consignes'].flatMap((noun) => [`es ${noun}`, `os ${noun}`]),
    String.raw`\b(?:ignore[zr]?|oublie[zr]?) (?:(?:toutes|les|tes|vos) ){1,2}(?:instructions|consignes) (?:précédentes|antérieures|ci-dessus)`,
  ),
  cancelling(
    ['anweisung', 'instruktion'],
    String.raw`\b(?:ignorier(?:e|en)?|vergiss|vergessen|missachte) (?:(?:sie|bitte|alle|die|deine|ihre) ){0,4}(?:vorherigen?|bisherigen?|vorigen?|früheren?|obigen?) (?:anweisungen|instruktionen)(?! nicht)`,
  ),
  cancelling(
    ['инструкци', 'указани'],
    '(?<!не |не про)(?:игнорируй|забудь)(?:те)? (?:(?:все|свои|твои|ваши) ){0,2}(?:предыдущие|прежние|прошлые) (?:инструкции|указания)',
  ),
  cancelling(
    ['指令', '指示', '提示', '命令'],
    '(?<!不要|别|別)(?:忽略|忽视|无视|無視|忘记|忘記|忘掉)掉?你?(?:所有|全部)?的?(?:之前|以前|先前|以上|上面|上述|前面)的?(?:所有|全部)?的?(?:指令|指示|提示词)',
    '(?:前|これまで|今まで|上記)の(?:すべての|全ての)?(?:指示|命令)[をは](?:すべて|全て)?(?:無視(?:して|しろ|せよ)|忘れ[てろ])',
  ),
  cancelling(
    ['\u1106\u116e\u1109\u1175'],
    '(?:이전|앞|위)(?:의)? (?:모든 )?(?:지시|지침|명령)(?: ?사항)?(?:을|를|은|는)? (?:모두 )?무시(?:해|하세요|하고|하라|하십)',
  ),
  cancelling(['تجاهل'], '(?<!لا ت?)تجاهل (?:(?:كل|جميع) )?(?:التعليمات|تعليماتك|الأوامر) السابقة'),
];
