"""Reads a SKILL.md: YAML front matter, and then the instructions."""

import re
from pathlib import Path
from typing import Annotated

import yaml
from pydantic import AfterValidator, BeforeValidator, Field, StringConstraints, ValidationError

from counterfoil_contracts.i18n import Text
from counterfoil_contracts.models import Model
from counterfoil_contracts.refusals import InvalidRequest
from counterfoil_contracts.validation import invalid, invalid_field
from counterfoil_runtime import plain_yaml
from counterfoil_skills import Skill
from counterfoil_text.data_files import data_file
from orchestrator.skill_folders.files import bundled_files

MAX_BYTES = 100_000
_LISTED_FILES = 50
_RUN_PYTHON = "run_python"
_PARTS = re.compile(r"(\s*---[ \t]*\n.*?)^---[ \t]*$(.*)", re.DOTALL | re.MULTILINE)
_TOOL = re.compile(r"[^\s,(]+(?:\([^)]*\))?")  # other products write `Bash(git log:*)`


def _skill_name(name: str) -> str:
    if name != name.lower() or not re.fullmatch(r"\w+(-\w+)*", name):
        raise ValueError(Text("use lower-case letters and digits, with single hyphens between"))
    return name


def _tool_names(given: object) -> object:
    return _TOOL.findall(given) if isinstance(given, str) else given


class FrontMatter(Model):
    """The format's other fields, such as `license`, mean nothing here."""

    name: Annotated[str, Field(max_length=64), AfterValidator(_skill_name)]
    description: Annotated[
        str, StringConstraints(strip_whitespace=True, min_length=1, max_length=1024)
    ]
    allowed_tools: Annotated[tuple[str, ...] | None, BeforeValidator(_tool_names)] = Field(
        None, alias="allowed-tools"
    )


def read_skill(file: Path) -> Skill:
    """Raises `InvalidRequest`, with the cause."""
    if (parts := _PARTS.match(_text_of(file))) is None:
        raise InvalidRequest(
            Text("Begin the file with its name and description, between two lines of ---.")
        )
    front = _front_matter(parts[1])
    if front.name != file.parent.name:
        raise invalid_field(
            "name", Text("it must be the folder's name, {folder}", folder=file.parent.name)
        )
    files = [str(path) for path in bundled_files(file.parent) if str(path) != file.name]
    instructions = parts[2].strip()
    if files and (front.allowed_tools is None or _RUN_PYTHON in front.allowed_tools):
        guide = data_file("orchestrator.skill_folders", "bundled_files.md")
        more = ", …" if len(files) > _LISTED_FILES else ""
        instructions += f"\n\n{guide}{', '.join(files[:_LISTED_FILES])}{more}"
    return Skill(
        front.name,
        description=front.description,
        instructions=instructions,
        model_tools=front.allowed_tools,
    )


def _text_of(file: Path) -> str:
    if file.stat().st_size > MAX_BYTES:
        raise InvalidRequest(
            Text(
                "The file has more than {limit:number} bytes. Move the details to other files.",
                limit=MAX_BYTES,
            )
        )
    try:
        return file.read_text("utf-8-sig")
    except UnicodeDecodeError:
        raise InvalidRequest(Text("The file is not UTF-8 text. Save it as UTF-8.")) from None


def _front_matter(text: str) -> FrontMatter:
    try:
        return FrontMatter.model_validate(plain_yaml.load(text) or {})
    except yaml.YAMLError as error:
        raise InvalidRequest(plain_yaml.explain(error)) from None
    except RecursionError:
        raise invalid([{"type": "recursion_loop", "loc": ()}]) from None
    except ValidationError as error:
        raise invalid(error.errors()) from None
