"""Errors whose message is meant for the user."""

import errno

NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
"""The system's errors for a disk that takes no more."""
NO_SUCH_ADDRESS = "There is nothing at this address. Check that the link is complete."
WHAT_TO_GIVE = "Give a model, its IR or a pass log, or record one: passlens capture -- COMMAND"


class PasslensError(Exception):
    """Something the user can act on. The message names the file or value, the cause and, if known, the fix."""


class InputError(PasslensError):
    """An input that holds nothing usable."""


class LimitError(InputError):
    """An input beyond one of the stated limits."""


class ToolsRefusedError(InputError):
    """An upload that needs a converter, on a server whose owner has not allowed them."""


class NotFoundError(PasslensError):
    """A dump, function, op or upload that does not exist."""


class StoreError(PasslensError):
    """The store cannot be read or written: a full disk, a newer format, a damaged file."""


class UnavailableError(PasslensError):
    """What cannot be done now, but soon may be: the server is busy, or its database does not answer."""
