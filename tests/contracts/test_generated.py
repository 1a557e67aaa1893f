from tests.tools.specs import generated


def test_the_generated_files_are_current():
    stale = [
        path.name for path, text in generated().items() if path.read_text(encoding="utf-8") != text
    ]
    assert not stale, "run `make specs`"
