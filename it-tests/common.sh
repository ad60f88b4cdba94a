# Shared setup: locates the built distribution and changes to a temporary working directory.
checkout=$(dirname "$(dirname "$(readlink -f "$0")")")
lotus=${LOTUS:-$checkout/features/research/target/lotuspick-research/bin/lotus}
temp_directory=$(mktemp -d)
trap 'rm -rf "$temp_directory"' EXIT
chmod 755 "$temp_directory"
cd "$temp_directory"
export LOTUS_THREADS=1 LOTUS_NO_AOT=1

fail_test() {
  echo "FAILED: $1" >&2
  exit 1
}

# Polls a command until it succeeds, with a timeout of five minutes.
wait_until() {
  for _ in $(seq 3000); do
    if "$@"; then return; fi
    sleep 0.1
  done
  fail_test "timeout while waiting for: $*"
}

create_small_dataset() {
  "$lotus" synth --out dataset --count 8 --validation 2 --width 192 >/dev/null 2>&1
}
