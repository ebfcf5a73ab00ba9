"""On PYTHONPATH, this cuts a process off from all but loopback, and lists what it asked for."""

import os
import socket
import sys

LOOPBACK = (None, "", "localhost", "127.0.0.1", "::1")


def guard(event, arguments):
    if event in ("socket.getaddrinfo", "socket.gethostbyname"):
        host = arguments[0]
    elif event in ("socket.connect", "socket.sendto") and isinstance(arguments[1], tuple):
        host = arguments[1][0]
    else:
        return
    if host not in LOOPBACK:
        with open(os.environ["REFUSED_HOSTS"], "a") as log:  # noqa: PTH123
            log.write(f"{host}\n")
        raise socket.gaierror(socket.EAI_NONAME, "This process is offline")


sys.addaudithook(guard)
