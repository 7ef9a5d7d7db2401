"""The organiser's pages about annotators: who they are, and what they are taught."""

import hmac
import secrets
import time

from starlette.responses import Response

from wuglab.errors import InputError
from wuglab.study import Store
from wuglab.study.live.agreement import study_agreement
from wuglab.web.answers import UNDECIDED, choices
from wuglab.web.organiser import for_organisers, page, perform
from wuglab.web.site import Form, Site, number
from wuglab.web.text import guidelines_of


@for_organisers
def people(site: Site, store: Store, form: Form) -> Response:
    name, link, error = form.get("name", ""), "", ""
    try:
        if form and form.get("action", "invite") in ("invite", "renew"):
            link = store.link(_invite(site, store, form), site.address)
        elif form:
            actions = {
                "revoke": lambda: store.people.revoke(name),
                "set aside": lambda: store.people.set_aside(name),
                "bring back": lambda: store.people.set_aside(name, False),
                "admit": lambda: store.tutorial.admit(name),
            }
            perform(form, actions)
            return site.redirect("/organiser/people")
    except InputError as refusal:
        error = str(refusal)
    members = store.people.annotators()
    taught = bool(store.tutorial.examples())
    return page(
        site,
        store,
        "people",
        400 if error else 200,
        members=members,
        results={member.id: store.tutorial.result(member.id) for member in members if taught},
        agreement=study_agreement(store),
        name=name,
        link=link,
        error=error,
        once=secrets.token_hex(16),
        now=time.time(),
    )


def _invite(site: Site, store: Store, form: Form) -> str:
    """A form that arrives twice gives the same token twice, since the browser shows only the second reply."""
    name, once = form.get("name", ""), form.get("once") or secrets.token_hex(16)
    token = hmac.new(site.secret, f"{once} {name}".encode(), "sha256").hexdigest()
    with store.writing():
        if store.people.identify(token):
            return token
        if store.people.fate(token):
            raise InputError("this form was sent before, and its link has ended since; try again")
        return store.people.invite(name, renew=form.get("action") == "renew", token=token)


@for_organisers
def guidelines(site: Site, store: Store, form: Form) -> Response:
    text = form.get("guidelines", "").replace("\r\n", "\n").strip()
    # Saving the built-in text as it is changes nothing, and must interrupt nobody.
    if form and text != guidelines_of(store).strip():
        store.configure(guidelines=text)
    return page(site, store, "edit", guidelines=guidelines_of(store), saved=bool(form))


@for_organisers
def tutorial(site: Site, store: Store, form: Form) -> Response:
    def add() -> None:
        ticked = [choice.value for choice in choices(store.scale) if f"answer {choice.value}" in form]
        answers = [None if value == UNDECIDED else int(value) for value in ticked]
        store.tutorial.add(
            form.get("first", ""), form.get("second", ""), answers, form.get("explanation", "")
        )

    error = ""
    try:
        if form:
            actions = {
                "add": add,
                "remove": lambda: store.tutorial.remove(number(form, "example")),
                "mark": lambda: store.configure(pass_mark=number(form, "percent") / 100),
            }
            perform(form, actions)
            return site.redirect("/organiser/tutorial")
    except InputError as refusal:
        error = str(refusal)
    return page(
        site,
        store,
        "tutorial",
        400 if error else 200,
        examples=store.tutorial.examples(),
        pass_mark=store.settings.pass_mark,
        typed=form,
        error=error,
    )
