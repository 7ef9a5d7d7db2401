"""The annotator's pages."""

import asyncio
import time
from typing import Any, NamedTuple

from starlette.requests import Request
from starlette.responses import Response

from wuglab.study import Desk
from wuglab.study.live.desk import MAX_COMMENT
from wuglab.web.answers import UNDECIDED, choice_of, choices
from wuglab.web.site import Form, Site, number, read_form
from wuglab.web.text import guidelines_of

_PATIENCE_SECONDS = 2
_RETRY_SECONDS = 0.04


class _View(NamedTuple):
    template: str
    context: dict[str, Any]


async def annotate(request: Request) -> Response:
    """Do what the form asks, and reply with what comes next. Sending a form again changes nothing."""
    site: Site = request.app.state.site
    form = await read_form(request)
    deadline = time.monotonic() + _PATIENCE_SECONDS
    view = await site.writer.run(lambda: _step(site, request, form))
    notice = view.context["notice"]
    # If the queue is empty for a moment, a short delay disturbs less than a page that says "wait".
    while view.context.get("coming") and not notice and time.monotonic() < deadline:
        await asyncio.sleep(_RETRY_SECONDS)
        view = await site.writer.run(lambda: _step(site, request, {}))
    return site.page(view.template, max_comment=MAX_COMMENT, **view.context)


def _step(site: Site, request: Request, form: Form) -> _View:
    person = site.admit(request, answering="judgment" in form)
    store = site.store
    desk = Desk(store, site.token(request))
    notice = _act(desk, form)
    template, context = _asked_for(desk, form) or _next(desk)
    common = {"title": store.settings.title, "study": store.identity, "scale": store.scale}
    return _View(template, context | common | {"person": person, "notice": notice})


def _act(desk: Desk, form: Form) -> str:
    """Save what the form holds. Returns a notice if the page was out of date, as a second tab can be."""
    comment = form.get("comment", "")
    unsaved = f" Your comment was not saved: “{comment.strip()}”" if comment.strip() else ""
    if "undo" in form:
        task = number(form, "undo")
        if desk.answered(task) and task != desk.tally().last:
            return "Nothing was taken back, because you have gone on in another tab. This one has caught up."
        desk.undo(task)
    elif "read" in form:
        desk.read_guidelines(number(form, "read"))
    elif "explained" in form:
        if not desk.comment(number(form, "explained"), comment):
            return f"That answer was taken back in another tab.{unsaved}"
    elif form and not form.keys() & {"example", "explain", "next"}:
        task = number(form, "task")
        if not desk.answer(task, _judgment(form), comment, correct=False) and (saved := desk.answered(task)):
            answer = choice_of(saved.previous, desk.store.scale)
            return (
                f"You had answered that pair already, perhaps in another tab. That answer stays: {answer}."
                + (unsaved if comment.split() != saved.comment.split() else "")
            )
    return ""


def _judgment(form: Form) -> int | None:
    return None if form.get("judgment") == UNDECIDED else number(form, "judgment")


def _asked_for(desk: Desk, form: Form) -> _View | None:
    """The last answer to comment on, or the solution of an example."""
    if "explain" in form and (task := desk.answered(number(form, "explain"))):
        return _View("explain.html", {"task": task})
    if "example" in form:
        tutorial, person = desk.store.tutorial, desk.person.id
        example, given = tutorial.answer(person, number(form, "example"), _judgment(form))
        return _View("solution.html", {"example": example, "given": given, "result": tutorial.result(person)})
    return None


def _next(desk: Desk) -> _View:
    store, person = desk.store, desk.person.id
    if desk.guidelines_changed():
        return _View(
            "changed.html", {"guidelines": guidelines_of(store), "edition": store.guidelines_edition}
        )
    task = desk.take()
    barred = None if task else desk.barred()
    if barred == "tutorial":
        example = store.tutorial.next_for(person)
        return _View("example.html", {"example": example, "result": store.tutorial.result(person)})
    tally = desk.tally()
    return _View(
        "annotate.html",
        {
            "task": task,
            "barred": barred,
            "coming": task is None and desk.more_is_coming(),
            "tally": tally,
            "last": tally.last and desk.answered(tally.last),
        },
    )


def guidelines(request: Request) -> Response:
    site: Site = request.app.state.site
    person, store = site.admit(request), site.store
    with store.reading():
        text, edition = guidelines_of(store), store.guidelines_edition
    if edition:
        Desk(store, site.token(request)).read_guidelines(edition)
    return site.page(
        "guidelines.html",
        title=store.settings.title,
        person=person,
        guidelines=text,
        choices=choices(store.scale),
        tutorial=store.tutorial.next_for(person.id) is not None,
    )
