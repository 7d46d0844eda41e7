#!/usr/bin/env bash
# Packs a release for this machine into target/dist, and proves that it audits and serves away from the checkout.
# With an argument, it packs that binary and builds nothing.
set -euo pipefail
cd "$(dirname "$0")/.."

binary=${1:-target/release/dudufu}
[ $# -gt 0 ] || cargo build --release --locked
[ ! -f "$binary.exe" ] || binary=$binary.exe
name="$("$binary" --version | tr ' ' -)-$(rustc --print host-tuple)"

work=$(mktemp -d)
trap 'jobs -p | xargs kill 2> /dev/null || true; wait; rm -rf "$work"' EXIT
mkdir -p "$work/$name/completions" target/dist
cp "$binary" LICENSE README.md README.zh.md "$work/$name"
for shell in bash zsh fish powershell; do
  "$binary" completions "$shell" > "$work/$name/completions/dudufu.$shell"
done
tar --create --gzip --directory "$work" "$name" > "target/dist/$name.tar.gz"

mkdir "$work/trial"
tar --extract --gzip --directory "$work/trial" --strip-components 1 < "target/dist/$name.tar.gz"
cp examples/shop/{dudufu.toml,shop.yaml} "$work/trial"
cd "$work/trial"
trap 'cat ./*.log >&2' ERR
./dudufu demo > demo.log 2>&1
key=$(./dudufu keys create --route reporting 2> keys.log)
./dudufu serve --listen 127.0.0.1:0 2> serve.log &
for _ in {1..100}; do
  address=$(grep -om1 '127\.0\.0\.1:[0-9]*' serve.log) && break
  sleep 0.1
done
curl -fsS -H "Authorization: Bearer $key" "http://$address/v1/routes/reporting/tools" | grep get_order > /dev/null
echo "target/dist/$name.tar.gz"
