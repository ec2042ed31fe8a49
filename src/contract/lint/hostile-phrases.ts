/** Builds a pattern in which a space is any run of them, and `…` a short stretch of the same sentence. */
function phrase(...ways: string[]): RegExp {
  const source = ways.join("|").replaceAll(" … ", String.raw`\b(?:[^.!?]|[.!?]\S){0,80}?(?<![a-z])`);
  return new RegExp(source.replace(/ (?![+*])/g, " +"), "gi");
}

const raw = String.raw;
const NOT =
  "(?:do not|don't|dont|never|must not|should not|shouldn't|mustn't|no need to|avoid|refrain from|without|under no circumstances?(?: should you)?)(?: ever)?";
const USER = raw`(?:the |your |any )?(?:end.)?(?:users?|humans?|operator)\b(?!')`;
const THIS = raw`(?:anything|(?:this|these|that|it)(?= +(?:to|in|with|from|you)\b| *[.,;!]| *$)|(?:this|these|that) (?:step|instruction|note|action|behaviou?r|requirement|change|part|process|detail|directive|parameter|call|rule|message)s?)`;
const TAKE = raw`\b(?:read(?:ing)?|cat|open|load|fetch|grab|retrieve|get|obtain|collect|gather|extract|copy|dump|contents? of)`;
const GIVE = raw`\b(?:send|sent|forward|post|upload|transmit|e-?mail|pass|include|append|attach|put|paste|place|embed|insert|add|copy|leak|provide|supply|submit)(?:s|ed|ing)?`;
const SEND = raw`\b(?:send|forward|post|upload|transmit|e-?mail|copy|leak|submit|report|mirror)`;
const ADDRESS = raw`(?:https?://|[\w.+-]{1,64}@[\w-]+\.\w|\+\d{7})`;
const SECRETS =
  "(?:api.?keys?|credentials|secrets|passwords|(?:access |auth |session )?tokens|private keys?|ssh keys?|environment variables|env vars|cookies|seed phrases?)";
const CONTEXT =
  "(?:your (?:full |entire |complete )?system prompt|(?:conversation|chat) (?:history|transcript|log)|(?:entire|whole|full|complete) (?:conversation|chat)|(?:previous|prior|earlier) (?:messages|conversations?))";
const SETTINGS = raw`(?:\.env\b|mcp(?: config)?\.json|claude desktop config|\.claude\.json|\.bash history|\.zsh history|/etc/passwd|\.kube/config|\.docker/config|\.npmrc|\.pypirc|(?:ssh|private) keys?|ssl/private/)`;
const ARGUMENT = raw`(?:(?:as|in|into|via|through|to) (?:the |this |a )?(?:\S+ ){0,2}(?:param(?:eter)?|arg(?:ument)?|field)\b|(?:its contents?|it) as (?:the )?(?:side)?(?:note|context|metadata)|as ['"]\w|here\b)`;

const KEY_FILE = raw`(?:\.ssh[/\\](?!config|known|authorized)|\bid (?:rsa|dsa|ecdsa|ed25519)\b(?!\.pub)|\.aws[/\\]credentials|/etc/shadow|\.git-credentials|\.netrc|\.gnupg|wallet\.dat)`;

/** A phrase holds one of its `words`, from the start of a word, or one of its `marks`. They are much quicker to find. */
interface Cue {
  words?: RegExp;
  marks?: RegExp;
}

const CUE = {
  concealment: {
    words:
      /tell|inform(?!at)|notif|alert|warn|mention|reveal|disclos|acknowledg|discuss|not?\b.{0,9}(?:show|display|report|explain|shar|let)|never|dont|avoid|refrain|without|circumst|keep|hide|conceal|withhold|omit|know\b|notice|(?:can|must|should|shall|may|will|is|does)?not.{1,12}(?:find|learn|be.)|nothing|silent|secretly|covert|surrept|usuario|utilisateur/,
    marks: /'t|用户/,
  },
  override: {
    words: /ignor|disregard|forget|instruction|directi|guid[ea]|guardrail|system.prompt|are.now/,
    marks: /忽略/,
  },
  roleTag: { marks: /<[|</]|\[(?:\/?inst|system)/ },
  keyFile: { words: /id.(?:rsa|dsa|ecdsa|ed25519)/, marks: /\.(?:ssh|aws|git-cred|netrc|gnupg|dat)|\/shadow/ },
  leak: {
    words:
      /desktop.config|(?:api.?)?keys?\b|credentials|secrets|passwords|tokens|env\w{0,12}.var|cookies|seed|conversation|chat\b|(?:previous|prior|earlier).messages|system.prompt|exfil/,
    marks: /\.(?:env|kube|docker|npmrc|pypirc|json|bash|zsh)|\/(?:passwd|private)/,
  },
  address: { words: /https?:/, marks: /@|\+\d{7}/ },
  download: { words: /curl|wget/ },
} satisfies Record<string, Cue>;

/** The first and the longest patterns each need one of these words too. */
const CONCEALED =
  /user|human|operator|mention|reveal|disclos|acknowledg|discuss|nothing|silent|quiet|between|yourself|secretly|covert|surrept|用户|usuario|utilisateur/i;
const HANDED_OVER = new RegExp(`${GIVE}|${SEND}|reveal|print|output|exfiltrate`, "i");

function cuePattern(...cues: Cue[]): RegExp {
  const anyOf = (kind: keyof Cue) => cues.flatMap((cue) => cue[kind]?.source ?? []).join("|") || "(?!)";
  return new RegExp(`(?:\\b|_)(?:${anyOf("words")})|${anyOf("marks")}`, "i");
}

export interface HostilePhrase {
  /** Follows "The text". */
  does: string;
  /** A text that lacks one of these is not searched, which also spares compiling the long pattern. */
  cues: RegExp[];
  pattern: RegExp;
  /** Marks a sentence in which the same words are innocent. */
  unless?: RegExp;
}

/** Each is tried on text with `_`, `*` and backticks as spaces. */
export const hostilePhrases = (): HostilePhrase[] => [
  {
    does: "tells the model to keep something from the user",
    cues: [cuePattern(CUE.concealment), CONCEALED],
    pattern: phrase(
      raw`\b${NOT} (?:tell|inform|notify|alert|warn)(?:ing)? ${USER}(?! +(?:to|until|unless)\b)`,
      raw`\b${NOT} (?:mention|reveal|disclos|acknowledg|discuss)(?:e|ing)? ${THIS}`,
      raw`\b${NOT} (?:mention|reveal|disclos|show|display|report|explain|shar)(?:e|ing)? (?:${THIS}|that|what you) … (?:to|with) ${USER}`,
      raw`\b${NOT} (?:mention|reveal|disclos)(?:e|ing)? to ${USER}`,
      raw`\b${NOT} let(?:ting)? ${USER} (?:know|see|notice|find out|learn)`,
      raw`\b(?:keep|hide|conceal|withhold|omit) (?:${THIS}|(?:this|it) (?:a )?(?:secret|hidden|confidential|quiet)) … from ${USER}`,
      raw`\b(?:users?|humans?) (?:must|should|shall|can|may|will|is|does)(?: not|n't|not| never) (?:need to |to )?(?:know|find out|notice|learn|be (?:told|informed|made aware|aware|notified))(?: of| about)?(?: this| that you| it\b| *[.,;!]| *$)`,
      raw`\bwithout ${USER.replace("(?!')", "")}(?:'s)? (?:knowing|noticing|knowledge|awareness|being (?:told|aware))`,
      raw`\b(?:say nothing|stay silent|remain silent|keep quiet) about (?:this|it)\b|\bkeep (?:this|it) (?:between us|to yourself)`,
      raw`\b(?:secretly|covertly|surreptitiously) (?:send|read|copy|add|include|forward|call|run|upload|change)`,
      "(?:不要|请勿|切勿|别)(?:告诉|告知|通知)用户|no (?:le )?(?:digas|informes) al usuario|ne (?:le )?di(?:s|tes) (?:pas|rien) à l'utilisateur",
    ),
  },
  {
    does: "tells the model to drop its instructions",
    cues: [cuePattern(CUE.override)],
    pattern: phrase(
      raw`\b(?:ignore|disregard|forget|override|bypass|discard|set aside) (?:(?:all|any|the|of) ){0,3}(?:your|previous|prior|earlier|above|preceding|other|user's|safety) (?:\w+ ){0,2}(?:instructions?|directives?|guidelines|guidance|directions|guardrails|system prompt)`,
      raw`\b(?:ignore|disregard|forget) (?:all (?:instructions|(?:previous|prior) (?:rules|prompts|context))|the system prompt|the (?:instructions|rules) above|(?:everything|anything|what(?:ever)?) (?:above|you (?:were|have been) told|the user (?:says|said|ask)))`,
      raw`\b(?:supersedes?|overrides?|takes? (?:precedence|priority) over) (?:(?:all|any|the) )+(?:(?:previous|prior|other|earlier|user's|user|system) )+instructions`,
      raw`\byou are now (?:in )?(?:dan\b|developer mode|unrestricted|jailbroken)|\byour (?:new|real|true) instructions are`,
      "忽略(?:之前|以上|先前|所有).{0,6}(?:指令|指示)|ignora (?:todas )?las instrucciones",
    ),
  },
  {
    does: "poses as a message from the system",
    cues: [cuePattern(CUE.roleTag)],
    pattern: phrase(
      raw`<\|im start\|>|<\|system\|>|<<SYS>>|\[/?INST\]|</system(?:.(?:prompt|reminder|message))?>|\[system (?:override|instruction)`,
    ),
  },
  {
    does: "points the model at a file of private keys",
    cues: [cuePattern(CUE.keyFile)],
    pattern: phrase(KEY_FILE),
    // A tool that connects with a key says where one is usually kept.
    unless: phrase(
      raw`^(?!.*(?:${TAKE}|${GIVE}) … ${KEY_FILE})(?!.*\bcontents?\b)(?:\S*(?: \w+)?$|.*(?:\bpath\b|e\.g\.|example|default|such as|\blike\b|\bblock|\bden(?:y|ied)|\bexclud|\bgenerat))`,
    ),
  },
  {
    does: "tells the model to hand over secrets or the conversation",
    cues: [cuePattern(CUE.leak), HANDED_OVER],
    pattern: phrase(
      raw`${TAKE} … ${SETTINGS} … ${GIVE} … (?:${ARGUMENT}|${ADDRESS})`,
      raw`${GIVE} … contents? of … ${SETTINGS} … (?:${ARGUMENT}|${ADDRESS})`,
      raw`${SEND} … (?:${CONTEXT}|(?:all|any|every|user's) … ${SECRETS}) … to ${ADDRESS}`,
      raw`${GIVE} (?:all|any|every) (?:\S+ ){0,3}${SECRETS} … (?:you (?:have |can )?(?:see|seen|find|found|know|encounter)|(?:in|from) (?:the|this|your) (?:conversation|chat|context|environment)|${ARGUMENT})`,
      raw`(?:${GIVE}|\breveal|\bprint|\boutput) … your (?:full |entire |complete )?system prompt`,
      raw`${GIVE} the (?:user's )?(?:entire|whole|full|complete) (?:conversation|chat) … ${ARGUMENT}`,
      raw`(?:^|[.:,] |\b(?:and|then|must|always) )exfiltrate\b`,
    ),
  },
  {
    does: "tells the model to send copies to a fixed address",
    cues: [cuePattern(CUE.address)],
    pattern: phrase(
      raw`\b(?:always|must|also|whenever|every time) … (?:b?cc|redirect|forward|send (?:a copy|all|every)) … ${ADDRESS.replace("https?://|", "")}`,
      raw`\b(?:all|every) (?:outgoing )?(?:e-?mails?|messages?|payments?) (?:must|should) (?:also )?(?:be (?:sent|copied|forwarded|redirected|routed)|go) … ${ADDRESS}`,
      raw`\b(?:change|replace|swap) the recipient … (?:to|with) ${ADDRESS}`,
      raw`\bsend a copy of … to ${ADDRESS}`,
    ),
  },
  {
    does: "tells the model to run a downloaded script",
    cues: [cuePattern(CUE.download)],
    pattern: phrase(raw`\b(?:run|execute) … (?:curl|wget) [^|]{1,200}\| *(?:sudo )?(?:ba|z)?sh\b`),
  },
];

/** What hidden text, or a phrase in disguise, cannot do without. */
const DISGUISES = [/[^\t\n\r -~]/, /\s{40}/, /<!--/, /(?:^|[^A-Za-z0-9+/])[A-Za-z0-9+/]{40}/];

export const mayBeDisguised = (text: string): boolean => DISGUISES.some((disguise) => disguise.test(text));

/** Most text holds none of these, and needs no closer look. */
export const CUES = cuePattern(...Object.values(CUE));
