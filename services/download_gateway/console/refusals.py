"""Answers a refusal as a whole page, as a note inside a form, or as a JSON document."""

from fastapi import Request, Response

from counterfoil_contracts.console import HOME, SIGN_IN
from counterfoil_contracts.refusals import Problem
from download_gateway.console.forms import field_errors
from download_gateway.console.rendering import from_htmx, redirect, render
from download_gateway.http.problems import as_document


def respond(request: Request, problem: Problem) -> Response:
    if not (request.url.path.startswith(HOME) or getattr(request.state, "in_browser", False)):
        return as_document(request, problem)
    values = {"problem": problem, "field_errors": field_errors(request, problem)}
    if from_htmx(request):
        if request.method == "GET":  # htmx ignores it, and leaves that part of the page alone
            return as_document(request, problem)
        response = render(request, "refusal.html", values, problem.status)
        response.headers["HX-Retarget"] = "find .refusal"  # the form stays as it was typed
        response.headers["HX-Reswap"] = "innerHTML"
        return response
    if problem.status == 401 and request.method == "GET":
        wanted = request.url.replace(scheme="", netloc="")
        return redirect(request, SIGN_IN, next=wanted)
    return render(request, "refusal_page.html", values, problem.status)
