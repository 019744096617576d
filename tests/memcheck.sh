#!/usr/bin/env bash
# Runs conformance cases under Valgrind, leaks included: memcheck.sh [OPTIONS OF run.py]
# HHY names a binary that has the features below; otherwise one is built. HHY_JIT=eager checks native code too.
set -euo pipefail
cd "$(dirname "$0")/.."
if [[ -z ${HHY:-} ]]; then
    # Left to itself, rustix finds the kernel's vDSO, which Valgrind has unmapped.
    cargo build --profile quick --target-dir target/memcheck -p hhy -p hhy-core \
        --features hhy-core/no-pool,rustix/use-libc-auxv
    HHY=$PWD/target/memcheck/quick/hhy
fi
reports=$(mktemp -d)
cat > "$reports/hhy" <<END
#!/bin/sh
exec valgrind --quiet --log-file="$reports/%p.log" --child-silent-after-fork=yes --num-callers=30 --leak-check=full \\
    --show-leak-kinds=definite --suppressions="$PWD/tests/memcheck.supp" "$HHY" "\$@"
END
chmod +x "$reports/hhy"

status=0
python3 tests/conformance/run.py "$reports/hhy" "${@:---mode=source}" || status=1
find "$reports" -name '*.log' -size 0 -delete
if compgen -G "$reports/*.log" >/dev/null; then
    echo "Valgrind's reports are in $reports"
    exit 1
fi
rm -r "$reports"
exit $status
