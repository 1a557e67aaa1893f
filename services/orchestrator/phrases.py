"""What we say, kept in TOML files with both languages side by side."""

from counterfoil_contracts.i18n import Language
from counterfoil_contracts.messages import Model
from counterfoil_text.data_files import toml_file


class Text(Model):
    """For a reader whose language is not known yet."""

    en: str
    zh: str

    @classmethod
    def verbatim(cls, text: str) -> "Text":
        return cls(en=text, zh=text)

    def of(self, language: Language) -> str:
        return self.zh if language == "zh" else self.en


class Phrases:
    """Each key of the package's `phrases.toml` has `en` and `zh`, with {fields} to fill."""

    def __init__(self, package: str) -> None:
        self._phrases: dict[str, dict[str, str]] = toml_file(package, "phrases.toml")

    def __call__(self, key: str, language: Language, /, **fields: object) -> str:
        return self._phrases[key][language].format(**fields)

    def both(self, key: str, /, **fields: object) -> Text:
        return Text(en=self(key, "en", **fields), zh=self(key, "zh", **fields))


say = Phrases("orchestrator")
