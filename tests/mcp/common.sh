# shellcheck shell=bash
# Shared by the steps that drive the server with other people's MCP software.

# shellcheck source=.ci/lib.sh
source .ci/lib.sh
apt_install curl

root=$PWD
DUDUFU=$(realpath "$DUDUFU")
export DUDUFU
work=$(mktemp -d)
started=()
trap 'kill "${started[@]}" 2>/dev/null || true; wait; rm -rf "$work"' EXIT

# Serves $work/dudufu.toml, and exports its address as GATE.
start_gate() {
  local port
  port=$(free_port)
  "$DUDUFU" serve --config "$work/dudufu.toml" --listen "127.0.0.1:$port" 2>"$work/serve.log" &
  started+=($!)
  export GATE=http://127.0.0.1:$port
  wait_for "$GATE/healthz" || { cat "$work/serve.log"; return 1; }
}

# Serves the example shop, and exports what a client needs to reach it.
start_shop() {
  local port
  port=$(free_port)
  python3 "$root/examples/shop/upstream.py" "$port" 2>"$work/upstream.log" &
  started+=($!)
  cp "$root/examples/shop/dudufu.toml" "$work"
  sed "s/:9000/:$port/" "$root/examples/shop/shop.yaml" >"$work/shop.yaml"
  CONFIG=$work/dudufu.toml
  DUDUFU_KEY=$("$DUDUFU" keys create --config "$CONFIG" --route support --subject ada)
  APPROVER_KEY=$("$DUDUFU" keys create --config "$CONFIG" --approver --subject grace)
  export CONFIG DUDUFU_KEY APPROVER_KEY
  wait_for "http://127.0.0.1:$port/orders"
  start_gate
}
