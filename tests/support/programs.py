"""Programs that some tests drive besides the product. `.ci/run` installs them all."""

import os
import shutil

import pytest


def needed(program):
    """Its path. Where it is not installed, the test is skipped."""
    path = shutil.which(program, path=f"{os.environ['PATH']}:/usr/sbin")
    return path or pytest.skip(f"needs {program}")
