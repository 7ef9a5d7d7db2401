"""The annotation pages."""

from wuglab.web.app import create_app
from wuglab.web.server import serve

__all__ = ["create_app", "serve"]
