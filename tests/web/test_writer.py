import asyncio
import threading

import pytest
from studies import QUICK, make_data

from wuglab.errors import InputError
from wuglab.study import StorageError, Store
from wuglab.web.writer import Writer


@pytest.mark.parametrize(("failure", "kept"), [(InputError, ["a", "c"]), (StorageError, [])])
def test_in_a_shared_transaction_exactly_the_acknowledged_jobs_are_kept(tmp_path, failure, kept):
    with Store.create(tmp_path / "study.db", make_data(), **QUICK) as store:
        writer, busy, gate = Writer(store), threading.Event(), threading.Event()

        def enrol(name):
            store.people.enrol(name)
            if name == "b":
                raise failure("no")
            return name

        async def together():
            first = asyncio.ensure_future(writer.run(lambda: (busy.set(), gate.wait(10))))
            await asyncio.to_thread(busy.wait, 10)
            jobs = [asyncio.ensure_future(writer.run(lambda name=name: enrol(name))) for name in "abc"]
            await asyncio.sleep(0)
            gate.set()
            return (await asyncio.gather(first, *jobs, return_exceptions=True))[1:]

        results = asyncio.run(together())
        writer.close()
        assert [result for result in results if not isinstance(result, failure)] == kept
        assert [member.name for member in store.people.annotators()] == kept
