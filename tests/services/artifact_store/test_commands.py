import json
import subprocess
import sys

from tests.services.artifact_store.bucket import damaged


def test_a_file_is_uploaded_shared_downloaded_and_revoked(stack, owner, recipient, tmp_path):
    (page := tmp_path / '三月 "报告".html').write_text("<p>收入")
    (inbox := tmp_path / "inbox").mkdir()

    link = stack.run("upload", page, key=owner.key).stdout.split()[-1]
    shared = stack.run("share", link, recipient.name, "--days", 7, key=owner.key).stdout.split()[-1]
    stack.run("download", shared, key=recipient.key, cwd=inbox)
    said = stack.run("revoke", shared, key=owner.key).stdout

    assert (inbox / page.name).read_text() == "<p>收入"
    assert "can't be recalled" in said
    assert recipient.get(shared).status_code == 404
    assert page.name in stack.run("files", key=owner.key).stdout


def test_a_name_is_printed_whole_in_an_ascii_locale(stack, owner):
    owner.client.files.save_html("<p>1", "三月.html")
    env = stack.environment | {"COUNTERFOIL_API_KEY": owner.key, "LC_ALL": "C", "PYTHONUTF8": "0"}

    listed = subprocess.check_output([sys.executable, "-m", "counterfoil", "files"], env=env)

    assert "三月.html" in listed.decode()


def test_a_refused_upload_shows_where_and_what_to_mend(stack, owner, tmp_path):
    (tmp_path / "a.html").write_text("<p>Sales\n<img src=logo.png>")

    done = stack.run("upload", "a.html", key=owner.key, cwd=tmp_path, check=False)

    assert done.returncode == 1
    assert "a.html:2: resource in html > body > p > img" in done.stdout
    assert "data: URL" in done.stdout


def test_verify_reads_every_page_of_revisions_and_fails_on_damage(stack, owner):
    oldest, *_ = (owner.client.files.save_html(f"<p>{n}", "a.html") for n in range(3))
    assert owner.http.get("/artifacts/verification").status_code == 403

    with damaged(stack, oldest, b"<p>x"):
        done = stack.run("verify", "--json", check=False)
    first = stack.admin.http.get("/artifacts/verification?limit=2").json()

    report = json.loads(done.stdout)
    assert done.returncode == 1
    assert [each["artifact_id"] for each in report["damaged"]] == [str(oldest.artifact_id)]
    assert (
        report["checked"] == stack.sql("artifact-store", "SELECT count(key) FROM revisions")[0][0]
    )
    assert [each["damage"] for each in first["items"]] == [None, None]
    assert first["next"]
