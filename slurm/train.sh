#!/bin/bash
# Train one run, on whatever sbatch allocates:
#
#     sbatch [--nodes=2 --gpus-per-node=4 --cpus-per-task=16 --mem=32G --time=4:00:00 ...] \
#         slurm/train.sh [CONFIG] [KEY=VALUE]... [--name NAME] [--workspace DIR]
#
# CONFIG is propara by default; stage it first with `real-hpc fetch CONFIG`.
# A node's CPUs are shared out among its ranks, one rank for each GPU.
#
#SBATCH --job-name=real-hpc-train
#SBATCH --cpus-per-task=4
#SBATCH --mem=12G
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=B:USR2@120
set -euo pipefail
trap '' USR2  # A warning must not end the job before Python listens for it.

if [ -z "${SLURM_JOB_ID:-}" ]; then
  echo "Submit this script with sbatch, or use 'real-hpc train' to train here." >&2
  exit 2
fi

# A requeued job runs the code and config that its first start froze.
workspace=${REAL_HPC_WORKSPACE:-workspace} previous=
for argument in "$@"; do
  [ "$previous" != --workspace ] || workspace=$argument
  [[ $argument != --workspace=* ]] || workspace=${argument#*=}
  previous=$argument
done
frozen=${workspace/#\~/$HOME}/jobs/$SLURM_JOB_ID.sh
if [ "${SLURM_RESTART_COUNT:-0}" -gt 0 ] && [ -f "$frozen" ]; then
  exec bash "$frozen"
fi

# sbatch runs a copy of this file, so only SLURM knows where the checkout is.
submitted=$(squeue --noheader --jobs="$SLURM_JOB_ID" --format=%o)
checkout=$(dirname "${submitted%%.sh *}")/..
if [ -f "$checkout/real_hpc/__init__.py" ]; then
  export PYTHONPATH=$checkout${PYTHONPATH:+:$PYTHONPATH}
fi

# The environment that was active at submission, or else the checkout's own.
active=$(dirname "$(realpath "$(command -v real-hpc || echo /)")")
for python in "$active/python" "$checkout/.venv/bin/python" python3; do
  if command -v "$python" >/dev/null; then break; fi
done
exec "$python" -P -u -m real_hpc.cluster.batch first "$@"
