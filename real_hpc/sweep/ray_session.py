"""The one place that starts Ray. Left to its defaults, Ray contacts outside addresses."""

import logging
import os
import secrets
import site
import sys
import tempfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from pathlib import Path

import psutil

from real_hpc.errors import JobError

# Ray's sockets lie about 70 bytes below its folder, and a socket's path may have 107.
_LONGEST_TEMP_FOLDER = 20
_SMALLEST_OBJECT_STORE = 80 * 2**20
# Ray gives its processes fixed times to start, which a busy login node can overrun.
_ATTEMPTS = 3

_ENVIRONMENT = {
    # No usage reports.
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_USAGE_STATS_REPORT_URL": "disabled://",
    # Use loopback, rather than find this node's address by a route to a public DNS server.
    "RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0",
    # Everyone on a login node can reach loopback. A token keeps them out.
    "RAY_AUTH_MODE": "token",
    # Other people's memory use is no reason to kill our workers.
    "RAY_memory_monitor_refresh_ms": "0",
    # Nor is their load a reason to give up on a process that is slow to answer.
    "RAY_health_check_failure_threshold": "100",
    "RAY_worker_register_timeout_seconds": "600",
    "RAY_gcs_server_port_wait_time_s": "120",
    # Ray sizes its pools of processes and threads to the whole node.
    "RAY_num_server_call_thread": "1",
    "RAY_gcs_server_rpc_server_thread_num": "1",
    "RAY_gcs_server_rpc_client_thread_num": "1",
    "RAY_enable_worker_prestart": "0",
    "RAY_prestart_worker_first_driver": "0",
    # The run folders are the record, so Tune's own logs and snapshots would go unread.
    "TUNE_DISABLE_AUTO_CALLBACK_LOGGERS": "1",
    "TUNE_GLOBAL_CHECKPOINT_S": "3600",
    # The terminal and Ctrl-C are the driver's.
    "RAY_AIR_NEW_OUTPUT": "0",
    "TUNE_DISABLE_SIGINT_HANDLER": "1",
    # Nothing may start a second Ray, with the defaults, behind our back.
    "RAY_ENABLE_AUTO_CONNECT": "0",
    "TUNE_DISABLE_AUTO_INIT": "1",
}


@contextmanager
def private_ray(slots: int) -> Iterator[Path]:
    """A Ray of our own on loopback, for `slots` workers. Yields a folder that ends with it."""
    if "ray" in sys.modules:
        raise RuntimeError("Ray reads its settings on import, so only private_ray may import it.")
    parent = tempfile.gettempdir()
    parent = parent if len(os.fsencode(parent)) <= _LONGEST_TEMP_FOLDER else "/tmp"
    # Such as RAY_ADDRESS, meant for someone's real cluster.
    inherited = dict.fromkeys(name for name in os.environ if name.startswith(("RAY_", "TUNE_")))
    with (
        tempfile.TemporaryDirectory(prefix="ray", dir=parent, ignore_cleanup_errors=True) as home,
        _environment(inherited | _ENVIRONMENT),
    ):
        _start(Path(home), slots)
        try:
            yield Path(home)
        finally:
            sys.modules["ray"].shutdown()


def _start(home: Path, slots: int) -> None:
    # Without this file Ray probes the metadata addresses of three clouds.
    (home / "ray_bootstrap_config.yaml").write_text("{}\n")
    token = home / ".ray" / "auth_token"
    token.parent.mkdir(mode=0o700)
    token.touch(mode=0o600)
    token.write_text(secrets.token_hex())
    # Ray's processes keep these. The jobs that we start afterwards get the user's own again.
    private = {"HOME": str(home), "PYTHONUSERBASE": site.getuserbase(), "OMP_NUM_THREADS": "1"}
    with _environment(private):
        for attempt in range(1, _ATTEMPTS + 1):
            try:
                _init(home, slots)
                break
            except Exception as error:  # Ray raises nothing narrower.
                if attempt == _ATTEMPTS:
                    raise JobError(
                        f"Ray did not start in {_ATTEMPTS} attempts: {str(error).rstrip('.')}. "
                        "Run this again when the machine is less busy, or with --site and --submit."
                    ) from error
                print("Ray did not start. Trying again.", flush=True)


def _init(home: Path, slots: int) -> None:
    import ray

    others = set(psutil.Process().children(recursive=True))
    try:
        ray.init(
            address="local",
            include_dashboard=False,
            num_cpus=slots,
            # Stated counts turn off accelerator detection and its metadata look-ups.
            num_gpus=0,
            resources={"TPU": 0},
            object_store_memory=_SMALLEST_OBJECT_STORE,
            logging_level=logging.ERROR,
            log_to_driver=False,
            _node_ip_address="127.0.0.1",
            _temp_dir=str(home),
        )
    except Exception:
        ray.shutdown()
        # A start that fails leaves its processes behind.
        for process in set(psutil.Process().children(recursive=True)) - others:
            with suppress(psutil.NoSuchProcess):
                process.kill()
        raise


@contextmanager
def _environment(changes: Mapping[str, str | None]) -> Iterator[None]:
    """None unsets a variable."""

    def apply(values: Mapping[str, str | None]) -> None:
        for name, value in values.items():
            if value is None:
                os.environ.pop(name, None)
            else:
                os.environ[name] = value

    before = {name: os.environ.get(name) for name in changes}
    apply(changes)
    try:
        yield
    finally:
        apply(before)
