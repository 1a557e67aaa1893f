"""Numbers in digits, Chinese numerals and English words. Some can be read in two ways."""

import re
from decimal import Decimal

import cn2an

from skills.expenses.narration.words import WORDS, either

_SMALL = {word: n for n, word in enumerate(WORDS["numbers"]["small"].split())}
_TENS = {word: n * 10 for n, word in enumerate(WORDS["numbers"]["tens"].split(), 2)}
_SLANG: dict[str, int] = WORDS["numbers"]["slang"]
_SCALES = {"thousand": 1000, "grand": 1000, "k": 1000, "million": 10**6}
_PLAIN = str.maketrans("壹贰叁肆伍陆柒捌玖拾佰仟〇俩kw", "一二三四五六七八九十百千零两千万")

HAN_DIGIT = "[零〇一二两俩三四五六七八九壹贰叁肆伍陆柒捌玖]"
_HAN_SCALE = "[十百千万拾佰仟]"
_HAN = f"(?:(?!一[直共起]){HAN_DIGIT}|{_HAN_SCALE})"
_WORD = either(" ".join([*_SMALL, *_TENS]))
_SCALE_WORD = either("hundred thousand grand million")

DIGITS = r"\d+(?:[,.']\d+)*"
CHINESE = (
    rf"(?:\d+(?:\.\d+|,\d(?=k))? ?(?:{_HAN_SCALE}|[kw](?![a-z]))(?:{_HAN}|\d)*"
    rf"|(?:{HAN_DIGIT}|[十拾]){_HAN}*(?:(?<={_HAN_SCALE})\d+)?(?:点{HAN_DIGIT}+[千万]?)?)"
)
ENGLISH = (
    rf"(?:{either(' '.join(name.replace(' ', '_') for name in _SLANG))}|{_WORD}"
    rf"|(?:(?<![a-z])a|\d+(?:\.\d+)?) {_SCALE_WORD})"
    rf"(?:[- ](?:{_WORD}|{_SCALE_WORD}|k\b|point(?= {_WORD})|and a half"
    rf"|(?:(?<=hundred )|(?<=thousand ))and(?= {_WORD})))*"
)
NUMBER = f"(?:{ENGLISH}|{CHINESE}|{DIGITS})"


def readings(number: str) -> tuple[Decimal, ...]:
    """What a match of `NUMBER` may mean: one value if it is clear, none if it is no number."""
    if re.fullmatch(DIGITS, number):
        return _digits(number)
    return _chinese(number) if re.fullmatch(CHINESE, number) else _english(number)


def whole(number: str) -> int:
    """A count, a day or a year. Zero if it is unclear."""
    if re.fullmatch(f"{HAN_DIGIT}{{4}}", number):
        return int(cn2an.cn2an(number, "normal"))
    values = (Decimal(1),) if number in ("a", "an") else readings(number)
    return int(values[0]) if len(values) == 1 else 0


def _digits(number: str) -> tuple[Decimal, ...]:
    ungrouped = re.sub(r"[,.']", "", number)
    if re.fullmatch(r"[1-9]\d{0,2}\.\d{3}", number):
        return Decimal(ungrouped), Decimal(number)
    if re.fullmatch(r"(?:\d+|\d{1,3}(?:(?:,\d\d)*,\d{3}|'\d{3})+)(?:\.\d+)?", number):
        return (Decimal(re.sub("[,']", "", number)),)
    if re.fullmatch(r"(?:\d+|\d{1,3}(?:\.\d{3})+),\d\d?|\d{1,3}(?:\.\d{3}){2,}", number):
        return (Decimal(number.replace(".", "").replace(",", ".")),)
    return ()


def _chinese(number: str) -> tuple[Decimal, ...]:
    number = number.translate(_PLAIN).replace(" ", "").replace(",", ".")
    if re.search("[一二两三四五六七八九]{2}", number.partition("点")[0]):
        return ()  # 三四十 is "thirty or forty"
    if fraction := re.fullmatch("(.+点.+)([千万])", number):
        return tuple(n * (1000 if fraction[2] == "千" else 10_000) for n in _chinese(fraction[1]))
    if tail := re.fullmatch(r"(.+[百千万])零?(\d{2,})", number):
        return tuple(n + int(tail[2]) for n in _chinese(tail[1]))
    try:
        value = Decimal(str(round(float(cn2an.cn2an(number, "smart")), 4)))
    except (ValueError, LookupError):
        return ()
    return (Decimal(int(value)) if value == int(value) else value,)


def _english(number: str) -> tuple[Decimal, ...]:
    if number in _SLANG:
        return (Decimal(_SLANG[number]),)
    number, _, decimals = number.replace("-", " ").partition(" point ")
    done, group, previous = Decimal(0), Decimal(0), ""
    tokens = number.replace("and a half", "half").split()
    if decimals:
        digits = [word for word in decimals.split() if word not in _SCALES]
        tokens += ["." + "".join(str(_SMALL.get(w, _TENS.get(w, 0) // 10)) for w in digits)]
        tokens += decimals.split()[len(digits) :]
    for index, word in enumerate(tokens):
        if word in _SMALL or word in _TENS:
            value = _SMALL.get(word) or _TENS.get(word, 0)
            if previous in _SMALL or (previous in _TENS and value > 9):
                # "twelve fifty" is a price of 12.50, or one of 1,250.
                rest = _english(" ".join(tokens[index:]))
                return (group + rest[0] / 100, group * 100 + rest[0]) if rest else ()
            group += value
        elif word == "hundred":
            group *= 100
        elif word in _SCALES:
            done, group = done + group * _SCALES[word], Decimal(0)
        elif word != "and":
            group += Decimal({"a": "1", "half": "0.5"}.get(word, word if word[-1].isdigit() else 0))
        previous = word
    return (done + group,)
