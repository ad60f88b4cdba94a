#!/bin/sh
# Runs one small study locally and through a real one-node Slurm, and requires the same tables.
#
#   sudo apt-get install slurm-wlm munge iproute2
#   sudo it-tests/slurm.sh          # after the research distribution has been built
#
# The daemons run in private network and PID namespaces, whose only interface is the loopback:
# they are unreachable from outside, and terminate with this script.
set -eu
if [ $$ != 1 ]; then
  exec unshare --net --uts --pid --mount-proc --fork --kill-child "$0"
fi

. "$(dirname "$0")/common.sh"
distribution_home=${lotus%/bin/lotus}
export SLURM_CONF="$temp_directory/slurm.conf"

start_slurm() {
  hostname localhost
  ip link set lo up
  # Slurm resolves names only on a host that has an address other than 127.0.0.1.
  ip address add 127.0.0.2/8 dev lo
  mkdir state spool
  echo CgroupPlugin=cgroup/v1 >cgroup.conf
  cat >slurm.conf <<EOF
ClusterName=test
SlurmctldHost=localhost(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$temp_directory/munge.socket
StateSaveLocation=$temp_directory/state
SlurmdSpoolDir=$temp_directory/spool
SlurmctldPidFile=$temp_directory/slurmctld.pid
SlurmdPidFile=$temp_directory/slurmd.pid
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
MailProg=/bin/true
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
NodeName=localhost NodeAddr=127.0.0.1 CPUs=2
PartitionName=all Nodes=localhost Default=YES
EOF
  mungekey --create --keyfile munge.key
  munged --foreground --key-file munge.key --socket "$temp_directory/munge.socket" \
    --pid-file munge.pid --seed-file munge.seed >munged.log 2>&1 &
  wait_until test -S munge.socket
  slurmctld -D >slurmctld.log 2>&1 &
  slurmd -D >slurmd.log 2>&1 &
  wait_until sh -c 'sinfo --noheader --format=%t 2>/dev/null | grep -qx idle'
}

start_slurm
"$lotus" synth --out pond --count 4 --validation 2 --width 640 >/dev/null
# Starts from the bundled model, so that the compared metrics are not all zero.
cp "$distribution_home/models/pond.lotus" .
cat >study.yaml <<'EOF'
recipe: pond
weights: pond.lotus
set: {train: {epochs: 1, batch: 2}, optimizer.rate: 0.001}
seeds: [0, 1]
variants:
  plain:
  "$(touch hacked); `touch hacked`": {set: {attention: se}}
EOF
# shellcheck disable=SC2016 # Neither the shell nor Slurm may expand anything in this name.
output_directory='on slurm; $(touch hacked) 100%A'

"$lotus" study study.yaml --data pond --out local 2>local.log || fail_test "the local study"

# Killing the submitter simulates a lost connection. Resuming must find the job, not resubmit it.
"$lotus" study study.yaml --data pond --out "$output_directory" --on slurm --sbatch=--time=20 2>submit.log &
wait_until grep -q 'submitted 4 runs' submit.log
kill -KILL $!
"$lotus" study --resume "$output_directory" --on slurm 2>collect.log || fail_test "the study on Slurm"
if grep -q 'submitted . runs' collect.log; then fail_test "the runs were submitted twice"; fi

[ "$(scontrol --oneliner show jobs | grep -c JobState=COMPLETED)" = 4 ] || fail_test "expected 4 completed tasks"
[ "$(find "$output_directory/slurm" -name '*_*.txt' | wc -l)" = 4 ] || fail_test "expected 4 Slurm log files"
[ -z "$(find . -name hacked)" ] || fail_test "a name ran as shell code"
awk -F, 'NR == 2 { exit !($4 > 0.1 && $5 > 0) }' local/tables/val-mask.csv || fail_test "the mask metrics are near zero"
file_count=0
for file in local/tables/val-*.csv local/runs/*/*/best.lotus; do
  cmp "$file" "$output_directory/${file#local/}" || fail_test "$file differs"
  file_count=$((file_count + 1))
done
echo "PASSED: $file_count tables and models are byte-identical locally and through $(sinfo --version)"
