"""What the organiser's pages share."""

from collections.abc import Awaitable, Callable, Mapping
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from wuglab.errors import unknown
from wuglab.study import Store
from wuglab.web.site import Form, Site, read_form

Handler = Callable[[Site, Store, Form], Response]


def for_organisers(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    """Check the token, and give the handler a connection of its own, so that annotators need not wait."""

    def run(site: Site, request: Request, form: Form) -> Response:
        site.admit(request, organiser=True)
        with Store(site.store.path) as store:
            return handler(site, store, form | request.path_params)

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(run, request.app.state.site, request, await read_form(request))

    return endpoint


def page(site: Site, store: Store, section: str, status: int = 200, **context: Any) -> Response:
    context |= {"title": store.settings.title, "section": section, "scale": store.scale}
    return site.page(f"{section}.html", status, **context)


def perform(form: Form, actions: Mapping[str, Callable[[], object]]) -> None:
    """Do what the pressed button asks for."""
    if form.get("action") not in actions:
        raise unknown("action", form.get("action"), actions)
    actions[form["action"]]()
