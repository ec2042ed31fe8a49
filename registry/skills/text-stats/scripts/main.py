import re
import unicodedata
from collections import Counter

WORDS_A_MINUTE = 240
UNSPACED = "\u3041-\u30fa\u3400-\u9fff"


def words_of(text):
    # \w leaves out combining marks, which are part of a word in Hindi or in a decomposed "é".
    marks = "".join(c for c in set(text) if unicodedata.category(c) in ("Mn", "Mc"))
    letter = f"[^\\W_{UNSPACED}]" + (f"[{marks}]*" if marks else "")
    joiner = r"['’-]|(?<=\d)[.,](?=\d)"
    return re.findall(f"[{UNSPACED}]|{letter}(?:(?:{joiner})?{letter})*", text)


def run(inputs):
    text = inputs["text"]
    counts = Counter(word.lower() for word in words_of(text))
    words = sum(counts.values())
    paragraphs = [part for part in re.split(r"\n\s*\n", text) if part.strip()]
    sentences = [part for paragraph in paragraphs for part in re.split(r"[.!?][\"'”’)]*\s|[。！？।]", paragraph)]
    return {
        "characters": len(text),
        "words": words,
        "unique_words": len(counts),
        "sentences": sum(1 for sentence in sentences if re.search(r"\w", sentence)),
        "lines": len(text.splitlines()),
        "paragraphs": len(paragraphs),
        "reading_seconds": round(words * 60 / WORDS_A_MINUTE),
        "top_words": [{"word": word, "count": count} for word, count in counts.most_common(max(inputs["top"], 0))],
    }
