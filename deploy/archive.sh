#!/usr/bin/env bash
# Packs a release for this machine into target/dist, and proves that it runs away from the checkout.
# With an argument, it packs that binary and builds nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

binary=${1:-target/release/dudufu}
[ $# -gt 0 ] || cargo build --release --locked
[ ! -f "$binary.exe" ] || binary=$binary.exe
name="$("$binary" --version | tr ' ' -)-$(rustc --print host-tuple)"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/$name/completions" target/dist
cp "$binary" LICENSE README.md README.zh.md "$work/$name"
for shell in bash zsh fish powershell; do
  "$binary" completions "$shell" > "$work/$name/completions/dudufu.$shell"
done
tar --create --gzip --directory "$work" "$name" > "target/dist/$name.tar.gz"

(cd "$work" && "./$name/dudufu" demo > demo.log 2>&1) || { cat "$work/demo.log"; exit 1; }
echo "target/dist/$name.tar.gz"
