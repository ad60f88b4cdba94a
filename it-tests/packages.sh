#!/bin/bash
# Runs both packages as installed: in a read-only path with spaces, as an unprivileged user, from
# another directory, with only a Java runtime, and in an empty network namespace.
# Every system call that could reach a network is traced, and there must be none.
#
#   sudo apt-get install strace unzip
#   sudo it-tests/packages.sh          # after mvn package
set -eu
if [ $$ != 1 ]; then
  exec unshare --net --pid --mount-proc --fork --kill-child "$0"
fi
. "$(dirname "$0")/common.sh"

install_directory="$temp_directory/lab software"
mkdir "$install_directory" home
for distribution in research robot; do
  unzip -q "$checkout/features/$distribution/target/lotuspick-$distribution-linux-x86_64.zip" -d "$install_directory"
done
jlink --add-modules java.se,jdk.unsupported,jdk.management,jdk.net,jdk.httpserver,jdk.charsets \
  --output "$install_directory/java runtime"
cp "$checkout/it-tests/stored/2/recipe.yaml" home
chmod -R a-w "$install_directory"
chown -R nobody home
cd home

# run_lotus DISTRIBUTION ARGUMENTS...
run_lotus() {
  local distribution=$1
  shift
  strace -f --seccomp-bpf -qq -A -o ../syscalls.log -e trace=connect,bind,sendto,sendmsg,sendmmsg \
    setpriv --reuid nobody --regid nogroup --clear-groups \
    env -i PATH=/usr/bin:/bin HOME="$PWD" JAVA_HOME="$install_directory/java runtime" LOTUS_NO_AOT=1 LOTUS_THREADS=1 \
    "$install_directory/lotuspick-$distribution/bin/lotus" "$@"
}

cat >workflow.gosh <<'END'
doctor
parts
demo
synth --out synthetic --count 6 --width 320
convert synthetic --to labelme --out dataset
data dataset --out preview
describe lpss-yolov5
anchors --data dataset
check attention se
new attention my-gate --out my-gate
train recipe.yaml --data dataset --epochs 2 --out first
eval first/best.lotus --data dataset --out evaluation
report first
predict synthetic/images --model first/best.lotus --out predictions
pick synthetic --from-labels --out picks
features first/best.lotus synthetic/images/000000.png --at backbone.stem
quantize first/best.lotus --data dataset --out quantized.lotus
bench quantized.lotus --images synthetic/images --seconds 0
export first/best.lotus --out first.onnx
bench first.onnx --images synthetic/images --seconds 0
record pond --frames 2 --out recording
study study.yaml --data dataset --epochs 1 --out study
END
printf 'recipe: recipe.yaml\n' >study.yaml

# Both run concurrently, and extract their native libraries into the same empty cache.
run_lotus research workflow.gosh >research.log 2>&1 &
run_lotus robot robot start pond --set source.frames=3 >targets.jsonl || fail_test "the robot package"
wait $! || fail_test "the research package: $(tail -n 5 research.log)"
[ "$(grep -c '"position":\[' targets.jsonl)" = 3 ] || fail_test "the robot did not output 3 lines with positions"
[ -s study/report.html ] || fail_test "the study wrote no report"

grep -q robot.sock ../syscalls.log || fail_test "the trace missed the robot's own socket"
if grep AF_INET ../syscalls.log; then fail_test "a command made a network system call"; fi
echo PASSED
