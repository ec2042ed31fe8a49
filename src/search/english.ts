import { stemmer } from "stemmer";
import { COMMON_STEMS, REAL_STEMS, STOP_WORDS } from "../formats/generated/word-lists.ts";

const setOf = (words: string): Set<string> => new Set(words.trim().split(/\s+/));

/** A word of the dictionary or a company's name, and so no typing mistake. */
export const isRealWord = (word: string): boolean => REAL_STEMS.includes(` ${stemmer(word)} `);

export const isCommonWord = (word: string): boolean => COMMON_STEMS.includes(` ${stemmer(word)} `);

/** The verb that tools use for an action, and the verbs that people use for it. */
const VERBS = Object.entries({
  create: setOf("add book build draft draw file generate log make new open raise record schedule start submit write"),
  list: setOf("browse check explore see show view watch"),
  get: setOf("check download fetch grab inspect load look open pull read retrieve see show view"),
  search: setOf("find locate look"),
  update: setOf("change edit fix modify move rename reschedule set"),
  delete: setOf("cancel clear drop remove"),
  send: setOf("dm notify ping post tell write"),
  run: setOf("call execute launch rerun trigger"),
});

export const toolVerbsFor = (word: string): string[] =>
  VERBS.filter(([, others]) => others.has(word)).map(([verb]) => verb);

/** In "draw diagrams" the thing matters more than what is done with it, however rare the verb. */
export const ACTION_WORDS = setOf(`
  access add analyse analyze ask automate book browse build call cancel change check collect compare connect control
  convert create delete do download draw edit execute explain explore extract fetch figure find fix generate get give
  handle inspect keep list load look make manage monitor move open order play post prepare publish pull put query raise
  read remove retrieve review run save scan search see send set show start store submit summarise summarize sync take
  track turn understand update upload view watch work write`);

/** Before an article, as in "file a bug", these are verbs, and say nothing of files or logs. */
export const NOUNS_USED_AS_VERBS = setOf("file flag log map record report store drive plan contact");

/** The words that come between a verb and its object. */
export const DETERMINERS = setOf("a an the my our your their this that these those some all");

/** What follows one of these is often a detail, as in "a meeting with Dana". */
export const PREPOSITIONS = setOf("about at between for from in into of on than that to with");

/** The library's stop words, and those with which people wrap a request. They tell no entry from another. */
export const FILLER_WORDS = new Set(
  [
    ...setOf(`${STOP_WORDS}
      able again agent anybody anyone anything assistant automatically bunch claude d does doing don done down easily
      else every everything going good help its just let lets ll m mcp mine myself need needs no not off one own please
      quick quickly re really s server servers so somebody someone something stuff t thing things tool tools try us use
      using ve via want wants when whether why will without
      tonight yesterday`),
  ].filter((word) => !ACTION_WORDS.has(word) || word === "do"),
);
