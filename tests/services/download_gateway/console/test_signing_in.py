from concurrent.futures import ThreadPoolExecutor
from urllib.parse import urlsplit

import pytest

from download_gateway.auth.throttle import GUESSES_AT_A_NAME, GUESSES_FROM_AN_ADDRESS
from tests.support.console import http_browser, link_for, signed_in

pytestmark = pytest.mark.long

PASSWORD = "correct horse 电池"
GATEWAY = "download-gateway"


@pytest.fixture
def user(stack):
    user = stack.user()
    user.client.accounts.set_password(user.id, PASSWORD)
    yield user
    stack.sql(GATEWAY, "DELETE FROM guesses")  # every test comes from the same address


@pytest.fixture
def browser(stack):
    with http_browser(stack.url) as browser:
        yield browser


def sign_in(browser, name, password=PASSWORD, **fields):
    return browser.post("/console/sign-in", data={"name": name, "password": password} | fields)


def is_signed_in(browser):
    return browser.get("/console/profile").status_code == 200


def test_a_password_is_kept_as_argon2id_and_opens_a_login_that_no_script_can_read(
    stack, user, browser
):
    cookie = sign_in(browser, f" {user.name.upper()} ").headers["set-cookie"]

    assert is_signed_in(browser)
    assert "HttpOnly" in cookie
    assert "SameSite=lax" in cookie
    [kept] = stack.sql(GATEWAY, "SELECT password_hash FROM accounts WHERE id = %s", user.id)
    assert kept.password_hash.startswith("$argon2id$")


def test_full_width_letters_are_the_same_password(user, browser):
    sign_in(browser, user.name, "ｃｏｒｒｅｃｔ　ｈｏｒｓｅ　电池")
    assert is_signed_in(browser)


def test_a_wrong_name_reads_like_a_wrong_password(user, browser):
    wrong_name, wrong_password = sign_in(browser, "nobody"), sign_in(browser, user.name, "no")

    assert (wrong_name.status_code, wrong_name.text) == (403, wrong_password.text)
    assert not is_signed_in(browser)


def test_guesses_are_throttled_even_at_once_until_the_window_has_passed(stack, user, browser):
    with ThreadPoolExecutor(12) as pool:
        guesses = pool.map(lambda n: sign_in(browser, user.name, f"guess {n}"), range(12))
        assert [guess.status_code for guess in guesses].count(403) == GUESSES_AT_A_NAME

    refused = sign_in(browser, user.name)
    assert refused.status_code == 429
    assert 0 < int(refused.headers["retry-after"]) <= 600

    stack.sql(GATEWAY, "UPDATE guesses SET until = now()")
    sign_in(browser, user.name)
    assert is_signed_in(browser)


def lock_out(browser, name):
    """With so many tries that they would lock the address too, if each counted."""
    for _ in range(GUESSES_FROM_AN_ADDRESS + 1):
        answer = sign_in(browser, name, "a wrong one")
    assert answer.status_code == 429


@pytest.mark.parametrize("way", ["by admin", "with a key", "with a link"])
def test_a_new_password_ends_the_lockout(stack, user, browser, way):
    new = "another long password"
    lock_out(browser, user.name.upper())

    if way == "with a link":
        with signed_in(stack.url, user) as other:
            other.post("/console/profile/password", data={"password": new, "again": new})
    else:
        (stack.admin if way == "by admin" else user).client.accounts.set_password(user.id, new)

    assert sign_in(browser, user.name, new).status_code == 303


def test_a_new_password_ends_no_other_accounts_lockout(stack, user, browser):
    lock_out(browser, user.name)
    other = stack.user()

    other.client.accounts.set_password(other.id, PASSWORD)

    assert sign_in(browser, user.name).status_code == 429


def test_a_link_works_once_and_only_the_latest(user, browser):
    older, latest = (urlsplit(link_for(user)).fragment for _ in range(2))

    answers = [
        browser.post("/console/sign-in/link", data={"secret": secret}).status_code
        for secret in (older, latest, latest)
    ]

    assert answers == [401, 303, 401]


def test_only_admin_and_the_person_can_make_a_link_or_set_a_password(stack, user):
    for other, refusal in ((stack.user(), 404), (stack.agent_of(user), 403)):
        link = other.http.post(f"/accounts/{user.id}/sign-in-link")
        password = other.http.put(f"/accounts/{user.id}/password", json={"password": PASSWORD})
        assert (link.status_code, password.status_code) == (refusal, refusal)


@pytest.mark.parametrize("wanted", ["https://elsewhere.example/", "//elsewhere.example", "/\\x"])
def test_signing_in_leads_to_no_other_site(user, browser, wanted):
    assert sign_in(browser, user.name, next=wanted).headers["location"] == "/console/overview"


@pytest.mark.parametrize("end", ["sign out", "new password", "disabled", "expired"])
def test_a_login_ends(stack, user, end):
    with signed_in(stack.url, user) as browser:
        cookies = dict(browser.cookies)
        match end:
            case "sign out":
                browser.post("/console/sign-out")
            case "new password":
                user.client.accounts.set_password(user.id, "another long password")
            case "disabled":
                stack.admin.client.accounts.disable(user.id)
            case "expired":
                expire = "UPDATE logins SET expires_at = now() WHERE account_id = %s"
                stack.sql(GATEWAY, expire, user.id)
        browser.cookies = cookies

        assert not is_signed_in(browser)


def test_changing_a_password_needs_the_current_one(user, browser):
    sign_in(browser, user.name)
    form = {"password": "another long password", "again": "another long password"}

    assert browser.post("/console/profile/password", data=form).status_code == 403
    form["current"] = PASSWORD
    assert browser.post("/console/profile/password", data=form).status_code == 303
    assert is_signed_in(browser)


def test_a_login_opens_download_links_and_nothing_else_of_the_api(stack, user):
    file = user.client.files.save_html("<h1>Notes</h1>", "notes.html")

    with signed_in(stack.url, user) as browser:
        assert browser.get(file.download_url).text == "<h1>Notes</h1>"
        assert browser.get("/api/v1/artifacts").status_code == 401
