"""A study's pages without a socket."""

from starlette.testclient import TestClient
from studies import QUICK, field

from wuglab.study import Planner, Store
from wuglab.web import create_app


class Site:
    """A study and its app in this process; no socket is opened."""

    def __init__(self, path, data, url="http://127.0.0.1:8000", **settings):
        self.store = Store.create(path, data, **QUICK | settings)
        self.url, self.app = url, create_app(path, url, plan=False)
        self.planner = Planner(self.store)
        self.planner.prepare()

    def client(self, name=None, organiser=False):
        client = TestClient(self.app, base_url=self.url)
        if name:
            client.token = self.store.people.invite(name, organiser)
            assert client.post("/join", data={"link": client.token}).status_code == 200
        return client

    def values(self):
        return [row[0] for row in self.store.rows("SELECT value FROM current_judgments")]


def answer(client, judgment, comment="", **options):
    task = field(client.get("/annotate").text, "task")
    return client.post("/annotate", data={"task": task, "judgment": judgment, "comment": comment}, **options)
