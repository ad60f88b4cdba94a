#!/bin/bash
# Sends SIGKILL to training, a study and a conversion at random times. No file may be truncated,
# and the resumed job must produce the same bytes as an uninterrupted one.
#
#   it-tests/kills.sh [KILLS [SEED]]          # after the research distribution has been built
set -eu
. "$(dirname "$0")/common.sh"
kill_limit=${1:-50}
RANDOM=${2:-0}
create_small_dataset
cp "$checkout/it-tests/stored/2/recipe.yaml" .
printf 'recipe: recipe.yaml\nseeds: [0, 1]\n' >study.yaml
for copy_index in $(seq 25); do
  for subdirectory in images labels; do
    mkdir -p large/$subdirectory
    for file in dataset/train/$subdirectory/*; do ln "$file" "large/$subdirectory/$copy_index-${file##*/}"; done
  done
done
printf 'names: [pod, stalk]\n' >large/data.yaml

# Each job takes its output directory, and starts or resumes there.
run_training() {
  if [ -f "$1/checkpoint.zip" ]; then exec "$lotus" train --resume "$1"; fi
  exec "$lotus" train recipe.yaml --data dataset --epochs 20 --out "$1"
}
run_study() { exec "$lotus" study study.yaml --data dataset --out "$1"; }
run_conversion() { exec "$lotus" convert large --to labelme --out "$1"; }

require_complete_files() {
  find "$1" -name '.*' -prune -o -type f -print | python3 -c '
import json, sys, zipfile
for name in sys.stdin.read().splitlines():
    if name.endswith((".lotus", ".zip")):
        assert zipfile.ZipFile(name).testzip() is None, name
    elif name.endswith(".json"):
        json.load(open(name))
    elif name.endswith((".html", ".svg", ".csv", ".tex")):
        assert open(name).read().endswith(("\n", "</html>", "</svg>")), name
' || fail_test "a truncated file in $1"
}

# Logs and run records contain timings, so only a run's models and metrics are compared.
compute_checksums() {
  local file_pattern='\.lotus$|/val-.*\.csv$'
  case $1 in conversion*) file_pattern=. ;; esac
  (cd "$1" && find . -type f | grep -E "$file_pattern" | sort | xargs -r cksum)
}

# test_recovery JOB START_CONDITION WINDOW_MS: each kill occurs within WINDOW_MS after
# START_CONDITION becomes true, so that it interrupts the job and not JVM startup.
test_recovery() {
  local kill_count=0 completion_count=0 status
  ("run_$1" "$1-reference") >/dev/null 2>&1
  [ -n "$(compute_checksums "$1-reference")" ] || fail_test "$1 wrote nothing to compare"
  while [ $kill_count -lt "$kill_limit" ] || [ -d "$1" ] || [ -d ".$1.partial" ]; do
    ("run_$1" "$1") >output.log 2>&1 &
    if [ $kill_count -lt "$kill_limit" ]; then
      sleep 0.1
      until eval "$2" || ! kill -0 $! 2>/dev/null; do sleep 0.02; done
      sleep "$((RANDOM % $3))e-3"
      kill -9 $! 2>/dev/null || true
    fi
    status=0
    wait $! 2>/dev/null || status=$?
    case $status in 0) ;; 137) kill_count=$((kill_count + 1)) ;; *) fail_test "$1 exited with status $status: $(cat output.log)" ;; esac
    if [ -d "$1" ]; then require_complete_files "$1"; fi
    if [ $status = 0 ] || { [ "$1" = conversion ] && [ -d "$1" ]; }; then
      [ "$(compute_checksums "$1")" = "$(compute_checksums "$1-reference")" ] || fail_test "$1 output differs from the reference"
      completion_count=$((completion_count + 1))
      rm -r "$1"
    fi
  done
  echo "$1: $kill_count kills, and $completion_count completions that match the reference output"
}

test_recovery conversion '[ -d .conversion.partial/content ]' 900
test_recovery training 'grep -q "^training" output.log' 2500
test_recovery study 'grep -qE "^training|scor|timing" output.log' 3500
echo PASSED
