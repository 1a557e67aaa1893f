"""The interface that a skill implements, and the services that the orchestrator gives it.

A skill imports this package, `counterfoil_text` and `counterfoil_contracts`. docs/skills.md has
an example.
"""

from counterfoil_runtime import plain_yaml
from counterfoil_runtime.children import ChildFailed, LimitExceeded, Limits, run_in_child
from counterfoil_runtime.clock import new_id
from counterfoil_runtime.feature import Feature
from counterfoil_runtime.lease import Lease
from counterfoil_runtime.ledger import Db, Timestamp, column, new_metadata
from counterfoil_runtime.telemetry import span
from counterfoil_runtime.work import Context, Task, Work
from counterfoil_skills.call import Call
from counterfoil_skills.context import RunInfo, SkillContext
from counterfoil_skills.decorator import tool
from counterfoil_skills.events import SkillEvent
from counterfoil_skills.messages import (
    AttachedFile,
    ContextKeys,
    Fit,
    ParsedMessage,
    Reply,
    Request,
)
from counterfoil_skills.notifications import NewNotification, notify
from counterfoil_skills.review import ReviewField, ReviewForm, ReviewLine
from counterfoil_skills.settings import CHILD_LIMITS, SkillSettings
from counterfoil_skills.skill import Chat, Routine, Skill, Tables
from counterfoil_skills.tools import Arguments, Proposal, Tool
from counterfoil_skills.turn import AgentTurn, AwaitsConfirmation

__all__ = [
    "CHILD_LIMITS",
    "AgentTurn",
    "Arguments",
    "AttachedFile",
    "AwaitsConfirmation",
    "Call",
    "Chat",
    "ChildFailed",
    "Context",
    "ContextKeys",
    "Db",
    "Feature",
    "Fit",
    "Lease",
    "LimitExceeded",
    "Limits",
    "NewNotification",
    "ParsedMessage",
    "Proposal",
    "Reply",
    "Request",
    "ReviewField",
    "ReviewForm",
    "ReviewLine",
    "Routine",
    "RunInfo",
    "Skill",
    "SkillContext",
    "SkillEvent",
    "SkillSettings",
    "Tables",
    "Task",
    "Timestamp",
    "Tool",
    "Work",
    "column",
    "new_id",
    "new_metadata",
    "notify",
    "plain_yaml",
    "run_in_child",
    "span",
    "tool",
]
