"""What we say, kept in TOML files with both languages side by side."""

from counterfoil_contracts.i18n import Language, Text
from counterfoil_text.data_files import toml_file


class Phrases:
    """Each key of the package's `phrases.toml` has `en` and `zh`, with {fields} to fill."""

    def __init__(self, package: str) -> None:
        self._phrases: dict[str, dict[str, str]] = toml_file(package, "phrases.toml")

    def __call__(self, key: str, language: Language, /, **fields: object) -> str:
        return self._phrases[key][language].format(**fields)

    def both(self, key: str, /, **fields: object) -> Text:
        return Text("{en}", en=self(key, "en", **fields), zh=self(key, "zh", **fields))
