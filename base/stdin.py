"""Standard input, for a process that reads it on a thread of its own."""

import os


def take_stdin() -> int:
    """Move standard input to a private descriptor, and leave the null device in its place.

    On Windows, whatever touches a pipe waits for the read that is pending on it. Native libraries
    such as numpy's and scipy's BLAS inspect standard input as they load, and so does a child
    process that inherits it: they would hang until the next line came. It also keeps a plug-in
    from swallowing our input.
    """
    null = os.open(os.devnull, os.O_RDONLY)  # descriptor 0 itself, if we were started without one
    private = os.dup(0)
    if null:
        os.dup2(null, 0)
        os.close(null)
    return private
