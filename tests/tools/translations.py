"""Brings each gettext catalogue up to date with the messages in the code and the templates."""

from pathlib import Path

from counterfoil.authoring import translations
from counterfoil.authoring.translations import EXTRACTORS, read, update, write
from orchestrator.service import BUILT_IN_TOOLS, SKILLS

__all__ = ["extract", "read", "sources", "write"]

ROOT = Path(__file__).parents[2]
SKILLS_FOLDER = ROOT / "services/skills"
OWN_CATALOGUE = ROOT / "contracts/counterfoil_contracts/i18n/locale/zh.po"
SKILL_IN = {"expenses": "expense", "hotel": "hotel", "reports": "report"}


def sources():
    """The files whose messages each catalogue translates. A skill has a catalogue of its own."""
    by_catalogue = {}
    for folder in ("contracts", "libs", "services"):
        for path in sorted((ROOT / folder).rglob("*")):
            if path.suffix in EXTRACTORS:
                by_catalogue.setdefault(_catalogue_of(path), []).append(path)
    return by_catalogue


def _catalogue_of(path):
    if SKILLS_FOLDER in path.parent.parents:
        return SKILLS_FOLDER / path.relative_to(SKILLS_FOLDER).parts[0] / "locale/zh.po"
    return OWN_CATALOGUE


def extract(paths):
    """The messages in one catalogue's files, and the labels of its tools."""
    if (catalogue := _catalogue_of(paths[0])) == OWN_CATALOGUE:
        return translations.extract(paths, translations.labels_of_tools(BUILT_IN_TOOLS))
    labels = translations.labels_of_skill(SKILLS[SKILL_IN[catalogue.parents[1].name]])
    ours = read(OWN_CATALOGUE)
    return translations.extract(paths, (label for label in labels if label not in ours))


if __name__ == "__main__":
    for path, files in sources().items():
        update(path, extract(files))
