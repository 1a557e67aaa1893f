"""Packages that Python finds as if they were installed, once their folder is on its path."""


def declare_skill(site, name, target=None):
    (metadata := site / f"{name}-1.0.dist-info").mkdir(parents=True)
    (metadata / "METADATA").write_text(f"Metadata-Version: 2.1\nName: {name}\nVersion: 1.0\n")
    entry = f"[counterfoil.skills]\n{name} = {target or f'{name}.skill:skill'}\n"
    (metadata / "entry_points.txt").write_text(entry)


def write_skill(site, name, files):
    """`files` are the texts of the package's files, by path."""
    for path, text in ({"__init__.py": ""} | files).items():
        (file := site / name / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    declare_skill(site, name)
