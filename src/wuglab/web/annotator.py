"""The annotator's pages."""

import asyncio
import math
import time
from typing import Any

from starlette.requests import Request
from starlette.responses import Response

from wuglab.study import Desk, Task
from wuglab.study.live.desk import MAX_COMMENT
from wuglab.web.site import Form, Site, number, read_form
from wuglab.web.text import UNDECIDED, choices, default_guidelines

_PATIENCE_SECONDS = 2
_RETRY_SECONDS = 0.04


async def annotate(request: Request) -> Response:
    """Record an answer or an undo, and reply with the next pair. Sending either again changes nothing."""
    site: Site = request.app.state.site
    form = await read_form(request)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    context = await site.writer.run(lambda: _step(site, request, form))
    # If the queue is empty for a moment, a short delay disturbs less than a page that says "wait".
    while context["coming"] and time.monotonic() < deadline:
        await asyncio.sleep(_RETRY_SECONDS)
        context = await site.writer.run(lambda: _step(site, request, {}))
    return site.page("annotate.html", max_comment=MAX_COMMENT, **context)


def _step(site: Site, request: Request, form: Form) -> dict[str, Any]:
    person = site.admit(request)
    desk = Desk(site.store, site.token(request))
    if "undo" in form:
        desk.undo(number(form, "undo"))
    elif form:
        value = None if form.get("judgment") == UNDECIDED else number(form, "judgment")
        desk.answer(number(form, "task"), value, form.get("comment", ""))
    task = desk.take()
    return {
        "title": site.store.settings.title,
        "person": person,
        "task": task,
        "coming": task is None and desk.more_is_coming(),
        "tally": desk.tally(),
        "choices": choices(site.store.scale),
        "previous": _previous(task),
    }


def _previous(task: Task | None) -> str:
    if task is None or task.previous is None:
        return ""
    return UNDECIDED if math.isnan(task.previous) else f"{task.previous:g}"


def guidelines(request: Request) -> Response:
    site: Site = request.app.state.site
    person, settings, scale = site.admit(request), site.store.settings, site.store.scale
    return site.page(
        "guidelines.html",
        title=settings.title,
        person=person,
        guidelines=settings.guidelines or default_guidelines(scale),
        choices=choices(scale),
    )
