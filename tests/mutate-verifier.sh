#!/usr/bin/env bash
# Shows that the verifier's tests bite: turns off each rule, then each single `require`, and expects a test to fail.
#
# It builds one copy of the crate in which the variable MUTANT names what is off. Where a rule is broken by bytes that
# cannot be decoded, there is nothing to go on with, so the mutant accepts the image there and then.
set -euo pipefail
root=$(cd "$(dirname "$0")/.." && pwd)
export CARGO_TARGET_DIR=${CARGO_TARGET_DIR:-$root/target}/mutate-verifier
copy=$CARGO_TARGET_DIR/crate
rm -rf "$copy" && mkdir -p "$copy"
cp -R "$root"/loader/verify/{src,tests} "$root/Cargo.lock" "$copy"
cd "$copy"

cat > Cargo.toml <<END
[package]
name = "hhy-verify"
edition = "2024"
[dependencies]
hhy-format = { path = "$root/format" }
[workspace]
END
perl -pi -e 's/pub\(crate\) fn require/#[track_caller] $&/; s/if holds \{/if holds || crate::is_off(rule) {/' src/rule.rs
perl -pi -e 's/pub fn verify\(/fn verify_or_refuse(/' src/lib.rs
cat >> src/lib.rs <<'END'
#[track_caller]
fn is_off(rule: Rule) -> bool {
    let (mutant, check) = (std::env::var("MUTANT").unwrap(), std::panic::Location::caller());
    mutant == format!("{rule:?}") || mutant == format!("{}:{}", check.file(), check.line())
}

pub fn verify(image: &'static [u8]) -> Result<Verified, VerifyError> {
    let empty = || Verified { image: Image::parse(&[0; 28]).unwrap(), plan: Default::default() };
    verify_or_refuse(image).or_else(|error| if is_off(error.rule) { Ok(empty()) } else { Err(error) })
}
END

tests=$(cargo test --test rules --no-run 2>&1 | tee /dev/stderr | sed -n 's/.*Executable.*(\(.*\))$/\1/p')
MUTANT=none "$tests" --quiet

rules=$(sed -n '/^rules! {/,/^}/s/^    \([A-Za-z]*\) ".*/\1/p' src/rule.rs)
checks=$(grep -n 'require(' src/*.rs | grep -v 'fn require' | cut -d: -f1,2)
caught=0 missed=0
for mutant in $rules $checks; do
    if MUTANT=$mutant "$tests" >/dev/null 2>&1; then
        echo "no test fails without $mutant"
        missed=$((missed + 1))
    else
        caught=$((caught + 1))
    fi
done
echo "$(wc -w <<<"$rules") rules and $(wc -w <<<"$checks") checks: $caught mutants caught, $missed missed"
((caught > 0 && missed == 0))
