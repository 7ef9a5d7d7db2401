"""The real command, with its planner process, on a loopback port."""

import re
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx
from studies import QUICK, field, free_port, make_data, served, true_answer

from wuglab.cli import main
from wuglab.study import Store


def judge(address, token, acknowledged, unconfirmed, limit):
    """Answer until the limit or until the server is gone. Each answer has a comment of its own."""
    with (
        suppress(httpx.TransportError),
        httpx.Client(base_url=address, timeout=30, trust_env=False) as client,
    ):
        client.post("/join", data={"link": token})
        page = client.get("/annotate").text
        for _ in range(limit):
            if token not in unconfirmed and (task := field(page, "task")):
                unconfirmed[token] = {"task": task, "judgment": true_answer(page), "comment": f"task {task}"}
            if token in unconfirmed:
                page = client.post("/annotate", data=unconfirmed[token]).raise_for_status().text
                acknowledged.append(unconfirmed.pop(token)["comment"])
            else:
                page = client.get("/annotate").text


def test_every_acknowledged_judgment_survives_kill_9_exactly_once(tmp_path):
    path, acknowledged, unconfirmed = tmp_path / "study.db", [], {}
    with Store.create(path, make_data("bank", "cell", uses=100), **QUICK, budget=5000) as store:
        tokens = [store.people.invite(f"person {number}") for number in range(8)]

    def stored():
        with Store(path) as store:
            assert store.value("PRAGMA integrity_check") == "ok"
            return Counter(
                comment for word in store.dataset().values() for comment in word.judgments.extra["comment"]
            )

    for kill_at in (60, 170):
        with served(path) as (process, address), ThreadPoolExecutor(len(tokens)) as pool:
            workers = [pool.submit(judge, address, token, acknowledged, unconfirmed, 300) for token in tokens]
            deadline = time.monotonic() + 90
            while len(acknowledged) < kill_at and time.monotonic() < deadline:
                time.sleep(0.005)
            process.kill()
            for worker in workers:
                worker.result()
            # The output ends only once the planner, which shares the pipe, has gone too.
            log = process.stdout.read()
        assert len(acknowledged) >= kill_at and not any(token in log for token in tokens), log
        found = stored()
        assert set(found.values()) == {1} and set(acknowledged) <= set(found)

    # Answers that were in flight are sent again, as a person would, and may or may not have arrived before.
    with served(path) as (_, address):
        for token in tokens:
            judge(address, token, acknowledged, unconfirmed, 1)
    assert not unconfirmed and stored() == Counter(acknowledged)


def test_the_commands_run_a_study(tmp_path, capsys):
    def run(*arguments):
        main(["study", *map(str, arguments)])
        return capsys.readouterr().out

    with Store.create(tmp_path / "source.db", make_data(rows=[(0, 1, "ida", 4)])) as source:
        source.export(tmp_path / "data", anonymize=False)
    path = tmp_path / "study.db"
    (tmp_path / "rules.txt").write_text("Bitte prüfen.", "utf-8-sig")
    organiser = run(
        "init", path, tmp_path / "data", "--budget", 6, "--guidelines", tmp_path / "rules.txt"
    ).split()[-1]
    assert "Added 0 words, 0 uses, 0 judgments" in run("import", path, tmp_path / "data")
    assert "budget: 6" in run("set", path, "--title", "Banks", "--sampler", "mrw", "--stopping", "budget")
    with served(path) as (_, address):
        link = run("invite", path, "anna").split()[-1]
        assert link.startswith(f"{address}/#")
        acknowledged = []
        for _ in range(40):
            if len(acknowledged) < 5:
                judge(address, link, acknowledged, {}, 5)
        run("backup", path, tmp_path / "copy.db")
    run("revoke", path, "anna")
    status = run("status", path)
    assert "finished" in status and "anna (revoked): 5 judgments" in status
    assert "6 judgments" in run("export", tmp_path / "copy.db", "--out", tmp_path / "release")
    with Store(path) as store:
        assert store.people.identify(organiser.partition("#")[2]).organiser
        assert store.settings.guidelines == "Bitte prüfen."


def test_links_follow_another_port_and_the_port_is_kept(tmp_path, capsys):
    path, port = tmp_path / "study.db", str(free_port())
    Store.create(path, make_data(), **QUICK).close()
    main(["study", "invite", str(path), "anna"])
    old = capsys.readouterr().out.split()[-1]
    with served(path, "--port", port) as (process, address):
        assert f"work only with {address}/ in place of http://127.0.0.1:8000/" in process.stdout.readline()
        name, new = process.stdout.readline().split()
        assert name == "anna" and new.startswith(f"{address}/#")
    with served(path, "--host", "127.0.0.1") as (process, again):
        assert again == address and not re.search("#|Earlier", process.stdout.readline())
        for link in (old, new):
            assert httpx.post(f"{address}/join", data={"link": link}, trust_env=False).status_code == 303
    with Store(path) as store:
        store.people.revoke("anna")
        assert not any(store.people.identify(link[-64:]) for link in (old, new))
