#!/usr/bin/env bash
# play.sh PAGE COMMANDS: types a page's commands in the current folder, as its reader would.
set -euo pipefail
page=$1
script=$2
trap 'jobs -p | xargs -r kill 2> /dev/null || true; wait' EXIT

# shellcheck source=.ci/lib.sh
source "$ROOT/.ci/lib.sh"
# shellcheck source=tests/docs/stage.sh
source "$ROOT/tests/docs/stage.sh"

# Fills in the placeholders, presses Enter at each pause, and ends what would run for ever.
dudufu() {
  local arguments=() word status=0
  echo "\$ dudufu $*" >&2
  between_the_lines "$*" >&2
  for word in "$@"; do
    case $word in ID | CALL | RUN) word=$(placeholder "$*" "$word") ;; esac
    arguments+=("$word")
  done
  case $1 in
    serve) exec "$DUDUFU" "${arguments[@]}" ;;
    console) timeout 2 "$DUDUFU" "${arguments[@]}" --listen 127.0.0.1:0 || status=$? ;;
    worker) timeout 2 "$DUDUFU" "${arguments[@]}" || status=$? ;;
    *) "$DUDUFU" "${arguments[@]}" <<< $'\n\n\n\n\n\n\n' || status=$? ;;
  esac
  [ "$status" -eq "$(exit_status "$*")" ] || { echo "It exited with $status." >&2; return 1; }
}

# The ports of the guides may be taken here.
shop_port=$(free_port)
script=${script//9000/$shop_port}
script=${script//7700/$(free_port)}

set_the_stage
eval "$script"
check_the_outcome
