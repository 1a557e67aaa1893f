import os

from arr_ingest.triggers.file_stability import StabilityTracker


def names(snapshots):
    return [snapshot.path.name for snapshot in snapshots]


def test_a_file_counts_once_it_has_stopped_growing(tmp_path):
    folder, file = StabilityTracker(tmp_path, seconds=10), tmp_path / "ARRIVALS.XML"
    file.write_text("<RES")
    os.utime(file, (0, 0))
    assert folder.stable_files(now=0) == []

    file.write_text("<RES_DETAIL/>")
    os.utime(file, (0, 0))
    assert folder.stable_files(now=10) == folder.stable_files(now=19) == []

    [stable] = folder.stable_files(now=20)
    folder.mark_handled(stable)
    assert folder.stable_files(now=99) == []


def test_only_exports_count_and_the_oldest_comes_first(tmp_path):
    (tmp_path / "march").mkdir()
    for age, name in enumerate(["new.xml", "march/old.xml", ".x.xml", "a.xml.filepart", "a.pdf"]):
        (tmp_path / name).write_text("x")
        os.utime(tmp_path / name, (0, 100 - age))
    (tmp_path / "empty.xml").touch()
    (tmp_path / "link.xml").symlink_to(tmp_path / "a.pdf")

    assert names(StabilityTracker(tmp_path, seconds=0).stable_files(now=0)) == [
        "old.xml",
        "new.xml",
    ]
