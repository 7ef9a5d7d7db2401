"""The annotator's pages."""

import asyncio
import math
import time

from starlette.requests import Request
from starlette.responses import Response

from wuglab.study import Desk, Task
from wuglab.study.desk import MAX_COMMENT
from wuglab.web.site import Form, Site, number, read_form
from wuglab.web.text import UNDECIDED, choices, default_guidelines

_PATIENCE_SECONDS = 2
_RETRY_SECONDS = 0.04


async def annotate(request: Request) -> Response:
    """Record an answer or an undo, and reply with the next pair. Sending either again changes nothing."""
    site: Site = request.app.state.site
    form = await read_form(request)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    # If the queue is empty for a moment, a short delay disturbs less than a page that says "wait".
    while (page := await site.in_turn(_step, site, request, form, time.monotonic() < deadline)) is None:
        form = {}
        await asyncio.sleep(_RETRY_SECONDS)
    return page


def _step(site: Site, request: Request, form: Form, patient: bool) -> Response | None:
    store = site.store
    with store.writing():
        person = site.admit(request)
        desk = Desk(store, site.token(request))
        if "undo" in form:
            desk.undo(number(form, "undo"))
        elif form:
            judgment = form.get("judgment", "")
            value = None if judgment == UNDECIDED else number(form, "judgment")
            desk.answer(number(form, "task"), value, form.get("comment", ""))
        task = desk.take()
        coming = task is None and desk.more_is_coming()
    if coming and patient:
        return None
    return site.page(
        "annotate.html",
        title=store.settings.title,
        person=person,
        task=task,
        coming=coming,
        tally=desk.tally(),
        choices=choices(store.scale),
        previous=_previous(task),
        max_comment=MAX_COMMENT,
    )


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
