"""The organiser's pages."""

import io
import time
import zipfile
from collections import Counter, defaultdict
from collections.abc import Awaitable, Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from starlette.concurrency import run_in_threadpool
from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from wuglab.errors import InputError, unknown
from wuglab.report.palette import PALETTE
from wuglab.study import Store
from wuglab.study.live.agreement import study_agreement
from wuglab.study.live.store import REOPENED_JUDGMENTS
from wuglab.web.site import Form, Site, read_form
from wuglab.web.text import default_guidelines

_USES_SHOWN = 200

Handler = Callable[[Site, Store, Form], Response]


def _for_organisers(handler: Handler) -> Callable[[Request], Awaitable[Response]]:
    """Check the token, and give the handler a connection of its own, so that annotators need not wait."""

    def run(site: Site, request: Request, form: Form) -> Response:
        site.admit(request, organiser=True)
        with Store(site.store.path) as store:
            return handler(site, store, form | request.path_params)

    async def endpoint(request: Request) -> Response:
        return await run_in_threadpool(run, request.app.state.site, request, await read_form(request))

    return endpoint


def _page(site: Site, store: Store, section: str, status: int = 200, **context: Any) -> Response:
    return site.page(f"{section}.html", status, title=store.settings.title, section=section, **context)


@_for_organisers
def words(site: Site, store: Store, form: Form) -> Response:
    if form:
        actions: dict[str, Callable[[str], None]] = {"close": store.close_word, "reopen": store.reopen_word}
        if form.get("action") not in actions:
            raise unknown("action", form.get("action"), actions)
        actions[form["action"]](form.get("word", ""))
        return site.redirect("/organiser")
    overview = store.overview()
    remaining = [word.progress and word.progress.remaining for word in overview if word.state == "open"]
    return _page(
        site,
        store,
        "words",
        words=overview,
        settings=store.settings,
        collected=store.collected(),
        remaining=None if None in remaining else sum(filter(None, remaining)),
        reopened=REOPENED_JUDGMENTS,
        anyone=any(member.access == "invited" for member in store.people.annotators()),
    )


@_for_organisers
def senses(site: Site, store: Store, form: Form) -> Response:
    status = next((word for word in store.overview() if str(word.id) == form["word"]), None)
    if status is None:
        raise HTTPException(404, "The study has no such word.")
    word, labels = store.word(status.name), store.senses(status.name)
    members = defaultdict(list)
    for use in word.uses:
        members[labels.get(use.identifier, -1)].append(use)
    groups = [
        (sense, members[sense], Counter(use.grouping for use in members[sense]))
        for sense in sorted(members, key=lambda sense: (sense < 0, sense))
    ]
    judgments = word.judgments
    comments = [
        (
            judgments.annotators[judgments.annotator[row]],
            comment,
            *(word.ids[end[row]] for end in (judgments.first, judgments.second)),
        )
        for row, comment in enumerate(judgments.extra.get("comment", ()))
        if comment.strip(" -") not in ("", "comment")
    ]
    return _page(
        site,
        store,
        "senses",
        word=status,
        groups=groups,
        periods=list(word.groupings),
        palette=PALETTE,
        shown=_USES_SHOWN,
        comments=comments[::-1],
    )


@_for_organisers
def people(site: Site, store: Store, form: Form) -> Response:
    name, action = form.get("name", ""), form.get("action")
    link = error = ""
    try:
        if action == "revoke":
            store.people.revoke(name)
            return site.redirect("/organiser/people")
        if form:
            link = store.link(store.people.invite(name, renew=action == "renew"), site.address)
    except InputError as refusal:
        error = str(refusal)
    return _page(
        site,
        store,
        "people",
        400 if error else 200,
        members=store.people.annotators(),
        agreement=study_agreement(store),
        name=name,
        link=link,
        error=error,
        now=time.time(),
    )


@_for_organisers
def guidelines(site: Site, store: Store, form: Form) -> Response:
    if form:
        store.configure(guidelines=form.get("guidelines", "").replace("\r\n", "\n").strip())
    text = store.settings.guidelines or default_guidelines(store.scale)
    return _page(site, store, "edit", guidelines=text, saved=bool(form))


@_for_organisers
def export(site: Site, store: Store, form: Form) -> Response:
    packed = io.BytesIO()
    with TemporaryDirectory() as folder, zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        store.export(folder, anonymize="names" not in form)
        for path in sorted(Path(folder).rglob("[!.]*")):
            archive.write(path, "release" / path.relative_to(folder))
    headers = {"content-disposition": 'attachment; filename="release.zip"'}
    return Response(packed.getvalue(), media_type="application/zip", headers=headers)
