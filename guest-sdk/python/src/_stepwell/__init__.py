"""The `dts` module, and what runs a script around it."""

from . import library

library.install()
