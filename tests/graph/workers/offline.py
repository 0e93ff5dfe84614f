"""Keeps a test on this machine, even if the guard that it checks has failed."""

import socket

import pytest

from real_hpc.stages import annotator_environments


def forbid_the_network(monkeypatch):
    resolve = socket.getaddrinfo

    def loopback_only(host, *arguments, **options):
        if host != "127.0.0.1":
            pytest.fail(f"tried to reach {host}")
        return resolve(host, *arguments, **options)

    monkeypatch.setattr(socket, "getaddrinfo", loopback_only)
    # rattler and pip do not go through Python's sockets in this process.
    for step in ("_install_python", "_install_requirements"):
        monkeypatch.setattr(annotator_environments, step, lambda *_: pytest.fail("tried to build"))
