#!/bin/bash
# A full disk, a read-only directory, insufficient memory and two runs in one directory: each must
# fail with a specific error message and without data loss.
#
#   sudo it-tests/faults.sh          # after the research distribution has been built
set -eu
if [ $$ != 1 ]; then
  exec unshare --mount --pid --mount-proc --fork --kill-child "$0"
fi
. "$(dirname "$0")/common.sh"
create_small_dataset
train_arguments="train $checkout/it-tests/stored/2/recipe.yaml --data dataset"

# expect_error PATTERN COMMAND...
expect_error() {
  local pattern=$1 status=0
  shift
  "$@" >/dev/null 2>stderr.log || status=$?
  [ $status = "${expected_status:-2}" ] && tail -n 1 stderr.log | grep -qiE "$pattern" || fail_test "status $status from $*: $(cat stderr.log)"
  echo "ok: $(tail -n 1 stderr.log)"
}

"$lotus" $train_arguments --out reference >/dev/null 2>&1
expect_error 'already holds a run' "$lotus" $train_arguments --out reference

mkdir disk
mount -t tmpfs -o size=8m tmpfs disk
"$lotus" $train_arguments --out disk/run >/dev/null 2>&1 &
wait_until test -s disk/run/metrics.csv
kill $! && wait $! || true
cat /dev/zero >disk/padding 2>/dev/null || true
expected_checksum=$(cksum disk/run/checkpoint.zip)
expect_error 'no space left' "$lotus" train --resume disk/run
expect_error 'no space left' "$lotus" convert dataset --to coco --out disk/coco
[ "$expected_checksum" = "$(cksum disk/run/checkpoint.zip)" ] || fail_test "a full disk changed the checkpoint"
[ -z "$(find disk -name '*coco*')" ] || fail_test "a failed conversion left files"
rm disk/padding
"$lotus" train --resume disk/run >/dev/null 2>&1
cmp reference/last.lotus disk/run/last.lotus

mount -o remount,ro disk
expect_error 'read-only' "$lotus" $train_arguments --out disk/second
expect_error 'read-only' "$lotus" export reference/best.lotus --out disk/model.onnx
umount disk

expect_error 'GB of memory' "$lotus" train lpss-yolov5 --data dataset --size 4096 --set train.memory-gb=9000 --out large
expect_error 'does not fit in memory' prlimit --data=2500000000 env LOTUS_JAVA_OPTIONS=-Xmx600m \
  "$lotus" train lpss-yolov5 --data dataset --out large
expected_status=1 expect_error 'out of memory' env LOTUS_JAVA_OPTIONS=-Xmx64m "$lotus" train lpss-yolov5 --data dataset --out heap

"$lotus" $train_arguments --epochs 9999 --out busy >/dev/null 2>&1 &
wait_until test -s busy/metrics.csv
expect_error 'another run' "$lotus" train --resume busy
kill -0 $! || fail_test "starting a second run terminated the first"
kill $! && wait $! || true
echo PASSED
