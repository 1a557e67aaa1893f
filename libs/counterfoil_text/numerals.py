from contextlib import suppress


def as_digits(numeral: str) -> str:
    """A Chinese numeral, such as 二十五 or 二〇二六. What is none stays as it is."""
    import cn2an  # it compiles many patterns as it loads

    with suppress(ValueError, KeyError):
        return str(int(cn2an.cn2an(numeral.replace("〇", "零"), "smart")))
    return numeral
