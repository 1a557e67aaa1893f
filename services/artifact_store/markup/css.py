"""Finds what CSS loads. Only tokens are checked, so unknown properties and rules pass."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import Any

from tinycss2.tokenizer import parse_component_value_list

from artifact_store.markup import urls
from artifact_store.markup.findings import Effect
from counterfoil_contracts.i18n import Text

# Without one of these, or an escape that could spell one, there is nothing to find.
_WORTH_PARSING = re.compile(r"\\|@import|(?:url|src|image|image-set|expression)\(", re.IGNORECASE)
# The middle of an embedded font changes no token's kind, and tinycss2 would take seconds over it.
_BASE64 = re.compile(r"[A-Za-z0-9+/]{256,}")

_TAKE_STRINGS_AS_URLS = {"url", "src", "image", "image-set", "-webkit-image-set"}
# Any other function among those, such as var(), could stand for a string written elsewhere.
_NEVER_A_STRING = re.compile(r"url|type|calc|(?!--)[a-z-]+-gradient")


_BAD_URL = Text("a url( with an unquoted space, quote or bracket")


@lru_cache(maxsize=1024)  # a table repeats a few styles in every row
def effects(css: str) -> tuple[Effect, ...]:
    return tuple(_effects(css)) if _WORTH_PARSING.search(css) else ()


def _effects(css: str) -> Iterator[Effect]:
    css = _BASE64.sub(lambda run: run[0][:100] + run[0][-100:], css)
    has_escapes = "\\" in css
    parsed = parse_component_value_list(css, skip_comments=True)  # type: ignore[no-untyped-call]
    # A stack, since blocks may be nested deeper than Python may recurse.
    pending = [("", parsed)]
    while pending:
        function, tokens = pending.pop()
        at_rule, inner = None, []
        for token in tokens:
            if token.type == "whitespace" or (token.type == "ident" and at_rule == "namespace"):
                continue
            if at_rule == "import":
                url = _url_in(token) or ""
                yield Effect("style_sheet", f"@import {url}", url or "@import")
            elif at_rule == "namespace" and _url_in(token):
                pass  # a name, which nothing fetches
            elif token.type == "function":
                yield from _of_function(token.lower_name, function)
                inner.append((token.lower_name, token.arguments))
            elif token.type.endswith("block"):
                inner.append(("", token.content))
            elif token.type == "url" or (
                token.type == "string" and function in _TAKE_STRINGS_AS_URLS
            ):
                if not urls.is_self_contained(token.value):
                    yield Effect("resource", f"url({token.value})", token.value)
            elif token.type == "error" and token.kind == "bad-url" and has_escapes:
                # tinycss2 may end such a token later than a browser, and so miss what follows.
                yield Effect("ambiguous", _BAD_URL, "")
            at_rule = token.lower_value if token.type == "at-keyword" else None
        pending += reversed(inner)


def _of_function(name: str, within: str) -> Iterator[Effect]:
    if name == "expression":
        yield Effect("script", "expression(…)", "expression(")
    elif within in _TAKE_STRINGS_AS_URLS and not _NEVER_A_STRING.fullmatch(name):
        yield Effect("resource", f"{within}({name}(…))", f"{within}(")


def _url_in(token: Any) -> str | None:
    if token.type == "function" and token.lower_name == "url":
        return next((part.value for part in token.arguments if part.type == "string"), None)
    return token.value if token.type in ("url", "string") else None
