#!/bin/sh
# One task of a study's job array. Arguments: the launcher, the study directory, and one trial ID per task.
set -eu
launcher=$1 study_directory=$2
shift $((2 + SLURM_ARRAY_TASK_ID))
export LOTUS_THREADS="${LOTUS_THREADS:-${SLURM_CPUS_PER_TASK:-1}}"
exec "$launcher" study --resume "$study_directory" --run "$1" >>"$study_directory/runs/$1/log.txt" 2>&1
