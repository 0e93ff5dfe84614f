"""The schedule as a crontab or scrontab entry, for sites that prefer those."""

import os
import shlex

from real_hpc.cluster.frozen import PYTHON
from real_hpc.cluster.nightly_schedule import DAY, NightlyFolder, Schedule
from real_hpc.cluster.options import as_arguments, stage_options
from real_hpc.errors import InputError

_NEEDED_VARIABLES = ("HF_HOME", "PYTHONPATH", "SLURM_CONF")


def cron_entry(folder: NightlyFolder, schedule: Schedule) -> str:
    """What to paste into `crontab -e` or `scrontab -e`."""
    if schedule.period != DAY:
        raise InputError("These lines run once a day. Leave out --every, or use `nightly install`.")
    site = schedule.site
    night = [*PYTHON, "-m", "real_hpc", "nightly", "run", f"--workspace={folder.workspace.root}"]
    log = folder.path / "cron.log"
    # Neither kind of table gives a job the environment of the shell that installed it.
    caches = [f"{name}={os.environ[name]}" for name in _NEEDED_VARIABLES if name in os.environ]
    steps = [
        *(site.resources("driver").setup if site else ()),
        shlex.join(["env", *caches, *night]),
    ]
    command = shlex.join(["bash", "-lc", " && ".join(steps)])
    when = f"{schedule.first.minute} {schedule.first.hour} * * *"
    if schedule.started_by == "scrontab":
        assert site
        options = stage_options(site, "driver") | {"output": str(log).replace("%", "%%")}
        arguments = as_arguments(options | {"open-mode": "append"})
        return "\n".join([*(f"#SCRON {shlex.quote(a)}" for a in arguments), f"{when} {command}"])
    # cron mails whatever is printed, and reads % as the end of the command.
    quoted = shlex.quote(str(log))
    line = f"{when} {command} >>{quoted} 2>&1 || tail -n 5 {quoted}".replace("%", r"\%")
    return f"MAILTO={site.mail}\n{line}" if site and site.mail else line
