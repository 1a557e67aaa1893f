"""The gateway's public origin, which differs from its own address behind a proxy."""

from fastapi import Request, Response


def origin_of(request: Request) -> str:
    public_url: str | None = request.app.state.gateway.settings.public_url
    return public_url or f"{request.url.scheme}://{request.url.netloc}"


def set_cookie(request: Request, response: Response, name: str, value: str, seconds: int) -> None:
    secure = origin_of(request).startswith("https:")
    response.set_cookie(name, value, seconds, secure=secure, httponly=True)
