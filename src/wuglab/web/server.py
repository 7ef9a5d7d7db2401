"""Serving a study with uvicorn."""

import logging
import socket
from collections.abc import Callable
from ipaddress import ip_address
from os import PathLike
from urllib.parse import urlsplit

import uvicorn

from wuglab.errors import InputError, require
from wuglab.study import Store
from wuglab.study.live.file import DEFAULT_PORT
from wuglab.web.app import create_app
from wuglab.web.guard import LOOPBACK_NAMES


def is_local(address: str) -> bool:
    return urlsplit(address).hostname in LOOPBACK_NAMES


def serve(
    path: str | PathLike[str],
    host: str = "127.0.0.1",
    port: int | None = None,
    url: str | None = None,
    ready: Callable[[str], None] | None = None,
) -> None:
    """Serve a study until interrupted.

    Parameters
    ----------
    path
        The study file.
    host
        Where to listen. The default reaches this machine only.
    port
        0 picks a free one. Default: the one in the study's links on this machine, or else 8000.
    url
        The address that people use, if a proxy or a network lies between. The study remembers it for links.
    ready
        Called with the address once connections are accepted.
    """
    require(port is None or 0 <= port <= 65535, "a port is a number from 0 to 65535")
    with Store(path) as store:
        if port is None:
            port = (url is None and is_local(store.address) and urlsplit(store.address).port) or DEFAULT_PORT
        try:
            family, kind, protocol, _, place = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
            require(
                url is not None or ip_address(place[0]).is_loopback,
                f"listening on {host} opens the study to other machines; give the address to use as --url",
            )
            # asyncio turns off Nagle's 40 ms delay only for sockets that name their protocol.
            listener = socket.socket(
                family, kind, protocol, socket.create_server(place[:2], family=family).detach()
            )
        except OSError as error:
            message = f"cannot listen on {host}, port {port}: {error.strerror}; try another --port"
            raise InputError(message) from None
        name = f"[{host}]" if ":" in host else host
        store.address = url or f"http://{name}:{listener.getsockname()[1]}"
        address = store.address
    if url and urlsplit(address).scheme == "http" and not is_local(address):
        logging.getLogger("wuglab").warning(
            "Without HTTPS, anyone on the network can read links and answers."
        )
    config = uvicorn.Config(
        create_app(path, address),
        access_log=False,
        log_level="warning",
        server_header=False,
        ws="none",
        timeout_keep_alive=75,
        timeout_graceful_shutdown=5,
    )
    with listener:
        if ready:
            ready(address)
        uvicorn.Server(config).run([listener])
