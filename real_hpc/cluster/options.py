"""From a site's profile to sbatch's options."""

from collections.abc import Mapping
from contextlib import suppress

from real_hpc.cluster.clients import ask, client_environment
from real_hpc.cluster.partitions import describe, in_minutes, list_partitions, named
from real_hpc.config.site import Site, Stage
from real_hpc.errors import InputError, JobError

Options = dict[str, str | int | bool]

# sbatch prefers these variables to the options in a script, and so to the profile.
_OVERRIDING_VARIABLES = {
    "account": "SBATCH_ACCOUNT",
    "constraint": "SBATCH_CONSTRAINT",
    "job-name": "SBATCH_JOB_NAME",
    "mem": "SBATCH_MEM_PER_NODE",
    "output": "SBATCH_OUTPUT",
    "partition": "SBATCH_PARTITION",
    "qos": "SBATCH_QOS",
    "time": "SBATCH_TIMELIMIT",
}


def stage_options(site: Site, stage: Stage) -> Options:
    resources = site.resources(stage)
    mail_type = "END,FAIL" if stage == "report" else "FAIL"
    options = {
        "partition": resources.partition,
        "account": resources.account,
        "qos": resources.qos,
        "nodes": resources.nodes,
        "ntasks-per-node": max(1, resources.gpu_count) if stage == "train" else 1,
        "gpus-per-node": resources.gpus_per_node if resources.gpu_count else None,
        "cpus-per-task": resources.cpus_per_task,
        "mem": resources.memory,
        "time": resources.time,
        "mail-user": site.mail,
        "mail-type": mail_type if site.mail else None,
        "requeue": None if "no-requeue" in resources.sbatch else True,
        **resources.sbatch,
    }
    return {name: value for name, value in options.items() if value is not None}


def as_arguments(options: Mapping[str, object]) -> list[str]:
    return [
        f"--{name}" if value is True else f"--{name}={value}" for name, value in options.items()
    ]


def sbatch_environment(options: Mapping[str, object]) -> dict[str, str]:
    overriding = {_OVERRIDING_VARIABLES.get(name) for name in options}
    return {name: value for name, value in client_environment().items() if name not in overriding}


def verify_request(stage: Stage, options: Options) -> None:
    """SLURM accepts some jobs that it can never start; a trial submission tells of most."""
    arguments = as_arguments(options)
    try:
        ask("sbatch", "--test-only", *arguments, "--wrap=true", env=sbatch_environment(options))
    except JobError as error:
        message = f"The {stage} job cannot be queued: {str(error).rstrip('.')}."
        # Where SLURM cannot be asked at all, the request is not to blame.
        with suppress(JobError):
            message += (
                f" It asks for {' '.join(arguments)}. Compare the site profile with the "
                f"partitions: {describe(list_partitions())}."
            )
        raise InputError(message) from error
    # A QoS may lift a partition's limits.
    if "time" in options and "qos" not in options:
        wanted = named(list_partitions(), str(options.get("partition", "")))
        if wanted and all(each.minutes < in_minutes(str(options["time"])) for each in wanted):
            raise InputError(
                f"The {stage} job would wait for ever: its time {options['time']} is beyond the "
                f"limit of {describe(wanted)}. Lower `time`; training requeues itself at its limit."
            )
