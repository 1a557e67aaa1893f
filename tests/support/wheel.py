"""Counterfoil as a user has it: installed from its wheel, outside the checkout."""

import subprocess
import sys
import sysconfig
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def install_wheel(folder):
    """Returns the Python of a new environment, which borrows only the dependencies from ours."""
    uv, python = [sys.executable, "-m", "uv", "--quiet", "--offline"], folder / "venv/bin/python"
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder],
        cwd=CHECKOUT,
        check=True,
    )
    subprocess.run([sys.executable, "-m", "venv", "--without-pip", folder / "venv"], check=True)
    [wheel], [packages] = folder.glob("*.whl"), folder.glob("venv/lib/*/site-packages")
    subprocess.run(
        [*uv, "pip", "install", "--no-deps", "--compile-bytecode", "-p", python, wheel], check=True
    )
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    where = subprocess.check_output(
        [python, "-c", "import arr_ingest as m; print(m.__file__)"], cwd=folder
    )
    assert where.decode().startswith(str(packages))
    return python
