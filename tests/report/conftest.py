import pytest


@pytest.fixture
def offline(page):
    requests = []
    page.context.set_offline(True)
    page.set_default_timeout(15_000)
    page.on("request", lambda request: requests.append(request.url))
    yield page
    assert not page.errors
    assert all(url.startswith(("file:", "data:")) for url in requests)
