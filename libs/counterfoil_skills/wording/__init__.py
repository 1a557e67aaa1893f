"""The wording of a tool that brings none of its own."""

from counterfoil_skills.wording.calls import describe_call, outline_call
from counterfoil_skills.wording.outputs import describe_output
from counterfoil_skills.wording.shapes import Shape

__all__ = ["Shape", "describe_call", "describe_output", "outline_call"]
