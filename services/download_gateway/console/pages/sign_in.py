import re
from datetime import timedelta
from uuid import UUID

from fastapi import Request, Response

from counterfoil_contracts.console import HOME, SIGN_IN
from download_gateway.auth import links, logins, passwords
from download_gateway.auth.throttle import throttled
from download_gateway.console.forms import Posted
from download_gateway.console.rendering import redirect, render
from download_gateway.console.routing import PublicPage, page_router
from download_gateway.console.sections import SECTIONS
from download_gateway.gateway import Gateway
from download_gateway.http.origin import set_cookie
from download_gateway.tables import logins as login_rows

router = page_router(PublicPage)

_START = SECTIONS["overview"].path
_CONSOLE_PAGE = re.compile(rf"{HOME}/[!-~]*")
_DOWNLOAD = re.compile(r"/api/v1/(artifacts|shares)/[\w/-]+", re.ASCII)


@router.get("/")
@router.get(HOME)
async def start(request: Request) -> Response:
    return redirect(request, _START if request.state.login else SIGN_IN)


@router.get(SIGN_IN)
async def ask_to_sign_in(request: Request, next: str = "") -> Response:
    return render(request, "sign_in.html", {"next": next})


@router.post(SIGN_IN)
async def sign_in(
    request: Request, name: Posted[str], password: Posted[str], next: Posted[str] = ""
) -> Response:
    return await _start_login(request, await check_password(request, name.strip(), password), next)


@router.post(f"{SIGN_IN}/link")
async def sign_in_by_link(request: Request, secret: Posted[str]) -> Response:
    runtime = request.app.state.gateway.runtime
    link = await links.redeem(runtime.ledger, secret, runtime.clock())
    return await _start_login(request, link.account_id, _START, link.made_by)


@router.post(f"{HOME}/sign-out")
async def sign_out(request: Request) -> Response:
    runtime = request.app.state.gateway.runtime
    if login := request.state.login:
        await logins.end(runtime.ledger, runtime.clock(), login_rows.c.id == login.id)
    response = redirect(request, SIGN_IN)
    response.delete_cookie(logins.COOKIE)
    return response


async def check_password(request: Request, name: str, password: str) -> UUID:
    runtime = request.app.state.gateway.runtime
    address = request.client.host if request.client else ""
    async with throttled(runtime.ledger, name, address, runtime.clock()):
        return await passwords.check(runtime.ledger, name, password)


def safe_destination(wanted: str) -> str:
    """Keeps a redirect from leading out of the console."""
    return wanted if _CONSOLE_PAGE.fullmatch(wanted) else _START


async def _start_login(
    request: Request, account_id: UUID, next: str, link_by: str | None = None
) -> Response:
    gateway: Gateway = request.app.state.gateway
    runtime, settings = gateway.runtime, gateway.settings
    lifetime = timedelta(hours=settings.login_hours)
    secret = await logins.begin(runtime.ledger, account_id, runtime.clock(), lifetime, link_by)
    if _DOWNLOAD.fullmatch(next):  # a download leaves the browser on the page that it came from
        response = redirect(request, f"{HOME}/download", link=next)
    else:
        response = redirect(request, safe_destination(next))
    set_cookie(request, response, logins.COOKIE, secret, int(lifetime.total_seconds()))
    return response


@router.get(f"{HOME}/download")
async def start_download(request: Request, link: str) -> Response:
    if not (request.state.login and _DOWNLOAD.fullmatch(link)):
        return redirect(request, HOME)
    response = render(request, "files/starting.html", {"link": link})
    response.headers["Refresh"] = f"0; url={link}"
    return response
