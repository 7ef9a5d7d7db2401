"""`wuglab study`"""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from wuglab.cli.common import Data, Out, Reading, given
from wuglab.cli.next import Allowed, MachineScores, print_progress, read_evidence
from wuglab.cli.settings import SteeringOptions, WorkOptions
from wuglab.errors import InputError, require

command = App(name="study", help="Run a live study with its own annotation pages.")

File = Annotated[Path, Parameter(help="The study file, such as study.db.")]
Url = Annotated[str | None, Parameter(help="The address that people use, such as https://example.org/study.")]
Organiser = Annotated[bool, Parameter(help="An organiser instead of an annotator.", negative="")]

FIRST_ORGANISER = "organiser"


def _settings(work: WorkOptions | None, steering: SteeringOptions | None) -> dict[str, Any]:
    settings = given(work) | given(steering)
    if path := settings.get("guidelines"):
        try:
            settings["guidelines"] = path.read_text("utf-8-sig")
        except UnicodeDecodeError:
            raise InputError("guidelines must be plain text in UTF-8", path) from None
    return settings


@command.command
def init(
    study: File,
    data: Data,
    *,
    reading: Reading = None,
    machine_scores: MachineScores = None,
    allowed: Allowed = None,
    url: Url = None,
    work: WorkOptions | None = None,
    steering: SteeringOptions | None = None,
) -> None:
    """Make a study file from uses, and any judgments so far. Prints the organiser's link."""
    from wuglab.study.live.store import DEFAULT_ADDRESS, Store, clean_address

    require(not study.is_dir(), f"{study} is a folder; the study file comes first, then the data")
    address = clean_address(url or DEFAULT_ADDRESS)
    settings = _settings(work, steering)
    dataset, pairs = read_evidence(data, reading, machine_scores, allowed)
    with Store.create(study, dataset, pairs, **settings) as store:
        store.address = address
        link = store.link(store.people.invite(FIRST_ORGANISER, organiser=True))
    print(f"Made {study}: {dataset.summary()}.")
    print(
        f"Start it with `wuglab study serve {study}`, then open the organiser's link. It is shown only once:"
    )
    print(link)


@command.command
def serve(
    study: File,
    *,
    host: Annotated[
        str, Parameter(help="Where to listen. The default reaches this machine only.")
    ] = "127.0.0.1",
    port: Annotated[int, Parameter(help="0 picks a free one.")] = 8000,
    url: Url = None,
) -> None:
    """Serve the annotators' and the organiser's pages until Ctrl-C."""
    from wuglab import web

    def announce(address: str) -> None:
        print(f"Serving {study} at {address}/ (Ctrl-C stops it).")
        print(
            f"For a new organiser's link: wuglab study invite {study} {FIRST_ORGANISER} --organiser --renew",
            flush=True,
        )

    web.serve(study, host, port, url, announce)


@command.command
def invite(
    study: File,
    *names: Annotated[str, Parameter(help="One name per person.")],
    organiser: Organiser = False,
    renew: Annotated[bool, Parameter(help="Replace a link that was given before.", negative="")] = False,
) -> None:
    """Print a personal link for each name."""
    from wuglab.study import Store

    require(bool(names), "name at least one person")
    with Store(study) as store, store.writing():
        lines = [f"{name}\t{store.link(store.people.invite(name, organiser, renew))}" for name in names]
    print("\n".join(lines))


@command.command
def revoke(study: File, name: str, *, organiser: Organiser = False) -> None:
    """End a person's access. Their judgments stay."""
    from wuglab.study import Store

    with Store(study) as store:
        store.people.revoke(name, organiser)
    print(f"The link of {name} no longer works.")


@command.command
def status(study: File) -> None:
    """Show each word's progress and expected quality, and the annotators."""
    from wuglab.data.display import counted
    from wuglab.study import Store
    from wuglab.study.live.agreement import study_agreement

    with Store(study) as store:
        print_progress(store.status().drop(columns="stop"))
        for word in store.overview():
            if word.problem:
                print(f"No new pairs for {word.name}: {word.problem}")
        if store.settings.total is not None:
            print(f"{store.collected()} of the total of {store.settings.total} judgments are collected.")
        for member in store.people.annotators():
            print(f"{member.name} ({member.access}): {counted(member.judgments, 'judgment')}")
        alpha, pairs, _ = study_agreement(store)
        if alpha is not None:
            print(f"Krippendorff's alpha is {alpha:.2f}, on {pairs} pairs with two or more opinions.")


@command.command(name="import")
def import_(
    study: File,
    data: Data,
    *,
    reading: Reading = None,
    machine_scores: MachineScores = None,
    allowed: Allowed = None,
) -> None:
    """Add the words, uses and judgments that the study lacks."""
    from wuglab.data.display import counted
    from wuglab.study import Store

    with Store(study) as store:
        added = store.add(*read_evidence(data, reading, machine_scores, allowed, scale=store.scale))
    print(
        f"Added {counted(added.words, 'word')}, {counted(added.uses, 'use')}, "
        f"{counted(added.judgments, 'judgment')} and {counted(added.corrections, 'correction')}. "
        f"Known already: {counted(added.known, 'judgment')}."
    )


@command.command
def export(
    study: File,
    *,
    out: Out,
    anonymize: Annotated[bool, Parameter(help="Replace the annotators' names.")] = True,
) -> None:
    """Write a release folder that `wuglab analyze` reads."""
    from wuglab.data.display import counted
    from wuglab.study import Store

    with Store(study) as store:
        dataset = store.export(out, anonymize)
    judgments = counted(sum(len(word.judgments) for word in dataset.values()), "judgment")
    names = "anonymised" if anonymize else "under their real names"
    print(f"Wrote {counted(len(dataset), 'word')}, {judgments} to {out}, with annotators {names}.")


@command.command(name="set")
def set_(
    study: File,
    *,
    work: WorkOptions | None = None,
    steering: SteeringOptions | None = None,
) -> None:
    """Change settings, also while the study is served, and show them all."""
    from wuglab.study import Store

    changes = _settings(work, steering)
    with Store(study) as store:
        store.configure(**changes)
        settings = asdict(store.settings)
    settings["guidelines"] = "your own" if settings["guidelines"] else "built in"
    print(
        "\n".join(
            f"{name.replace('_', '-')}: {value}" for name, value in settings.items() if value is not None
        )
    )


@command.command
def backup(study: File, copy: Annotated[Path, Parameter(help="A new file.")]) -> None:
    """Copy the study file safely, also while it is served."""
    from wuglab.study import Store

    with Store(study) as store:
        store.backup(copy)
    print(f"Copied {study} to {copy}.")
