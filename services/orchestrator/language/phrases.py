"""What we say, kept in TOML files with both languages side by side."""

import tomllib
from importlib.resources import files
from typing import Any

from counterfoil_contracts.messages import Model
from counterfoil_runtime.language import Language


class Text(Model):
    """For a reader whose language is not known yet."""

    en: str
    zh: str

    @classmethod
    def verbatim(cls, text: str) -> "Text":
        return cls(en=text, zh=text)

    def of(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en


def data_file(package: str, name: str) -> str:
    return (files(package) / name).read_text(encoding="utf-8")


def toml_file(package: str, name: str) -> dict[str, Any]:
    return tomllib.loads(data_file(package, name))


class Phrases:
    """Each key of the package's `phrases.toml` has `en` and `zh`, with {fields} to fill."""

    def __init__(self, package: str) -> None:
        self._phrases: dict[str, dict[str, str]] = toml_file(package, "phrases.toml")

    def __call__(self, key: str, language: Language, /, **fields: object) -> str:
        return self._phrases[key][language].format(**fields)

    def both(self, key: str, /, **fields: object) -> Text:
        return Text(en=self(key, "en", **fields), zh=self(key, "zh", **fields))


say = Phrases("orchestrator")
