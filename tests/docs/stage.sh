# shellcheck shell=bash disable=SC2154
# What the pages take for granted: the reader's files, servers and earlier steps. play.sh sets $page and $shop_port.

REGISTRY=docs/knowledge/googleads/PROJECT_REGISTRY.yaml
EXPORTS=$ROOT/tests/cases/exports

set_the_stage() {
  cp "$EXPORTS/search-terms-us.csv" "Search terms report.csv"
  cp "$EXPORTS/search-terms-us.csv" 搜索字词报告.csv
  case $page in
    */serve-an-api.md)
      copy_shop examples/shop
      sed 's/x-agent-capability/x-notes/' examples/shop/shop.yaml > examples/shop/api.yaml ;;
    */known-values.md)
      mkdir -p examples && cp -r "$ROOT/examples/bank" examples
      sed -i "s/:9000/:$shop_port/" examples/bank/bank.yaml ;;
    */guides/rules.md)
      copy_refunds ;;
    */identity.md | */freeze.md | */keeping-data.md | */audit-log.md | */calls.md)
      shop_with_calls ;;
    */write-guidance.md | */lint.md | */contracts.md)
      copy_shop .
      copy_refunds
      git init --quiet --initial-branch main && git add shop.yaml
      git -c user.name=test -c user.email=test@example.com commit --quiet --message Shop
      "$DUDUFU" annotate shop.yaml | tee old.acc.yaml > shop.acc.yaml
      first_block json > queries.jsonl ;;
    README.md | */guides/mcp-servers.md)
      page=docs/guides/mcp-servers.md first_block json > .mcp.json
      use_installed_servers
      be_an_approver ;;
    */drafts.md)
      first_block json > draft.json
      printf 'Campaign,Cost\nBrand,120\nGeneric,480\n' > campaigns.csv
      echo "This year the median click in retail costs 1.37 dollars." > benchmarks.md ;;
    */console.md)
      be_an_approver ;;
    */ask-questions.md)
      cp "$ROOT/crates/ads/questions/src/tests/shop/days.csv" "Campaign report by day.csv"
      mkdir -p "${REGISTRY%/*}"
      echo 'projects: {harbour: {exports: [Search terms report.csv]}}' > "$REGISTRY" ;;
    */reports.md)
      echo "Day,Campaign,Clicks,Cost,Conversions" > "Campaign report by day.csv"
      printf '2026-%s,Boilers,50,100.00,5\n' {09,10}-{01..30} 10-31 >> "Campaign report by day.csv" ;;
    */connect-google-ads.md)
      practice_account fellside --shop
      ln -s . practice ;;
    */many-accounts.md | */manage-an-account.md)
      practice_account harbour ;;
    */watch.md)
      # Boilers has no row for the last two days.
      { echo Day,Campaign,Clicks,Cost,Conversions; printf '2026-10-%02d,Brand,40,20,2\n' {1..30}; printf '2026-10-%02d,Boilers,60,200,3\n' {1..28}; } > "Campaigns by day.csv"
      mkdir -p "${REGISTRY%/*}"
      echo 'projects: {harbour: {exports: [Campaigns by day.csv]}}' > "$REGISTRY" ;;
    */launch.md)
      practice_account acme ;;
    */apply-and-undo.md)
      practice_account harbour
      "$DUDUFU" run "Audit this account" --project harbour --yes ;;
  esac
}

# What a page says in words to do before a command.
between_the_lines() {
  case $1 in
    "store restore"*) mv .dudufu .dudufu-old ;;
    "approvals approve ID"* | "approvals deny ID"*) [[ $page == README.md || $page == */mcp-servers.md ]] || refund 120 ;;
    "approvals settle ID"*) refund 5 ;;
    "apply last --only"*) applied_run=$("$DUDUFU" runs list --json | jq -r '.[0].id') ;;
  esac
}

placeholder() {
  case $1/$2 in
    keys*/ID) "$DUDUFU" keys list --json | jq -r '.keys[0].id' ;;
    watch*/ID) { "$DUDUFU" watch --project harbour --json || true; } | jq -r '.projects[0] | .alerts + [.snoozed[].alert] | .[0].id' ;;
    */RUN) echo "$applied_run" ;;
    *) "$DUDUFU" approvals list --json | jq -r '.approvals[0].id' ;;
  esac
}

exit_status() {
  case $1 in
    apply*--list* | apply*--editor-csv*) echo 0 ;;
    apply* | undo* | "call write_file"*) echo 3 ;;
    "ads check-copy"*FREE* | "watch --"* | call*globex*) echo 1 ;;
    # Connecting an account takes a browser, so tests/sign-in revokes one that exists.
    "consents revoke"*) echo 2 ;;
    console* | worker) echo 124 ;;
    *) echo 0 ;;
  esac
}

check_the_outcome() {
  case $page in
    */serve-an-api.md) "$DUDUFU" audit export --tool create_refund --status "done" | jq -es 'length == 2' ;;
    README.md | */guides/mcp-servers.md) [ "$(cat hello.txt)" = Hello. ] ;;
  esac
}

first_block() {
  sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`\$/q;/^\`\`\`/d;p}" "$ROOT/$page"
}

# A reader at a terminal needs no key.
be_an_approver() {
  DUDUFU_APPROVER_KEY=$("$DUDUFU" keys create --approver --subject grace)
  export DUDUFU_APPROVER_KEY
}

# Has `npx -y PACKAGE FOLDER` start the filesystem server that CI has installed, so that nothing is downloaded.
use_installed_servers() {
  mkdir bin
  # shellcheck disable=SC2016
  printf '#!/bin/sh\nexec "%s" "$3"\n' "$CI_TOOLS/mcp-servers/node_modules/.bin/mcp-server-filesystem" > bin/npx
  chmod +x bin/npx
  PATH=$PWD/bin:$PATH
}

start_mock() {
  python3 "$ROOT/tests/docs/mock.py" "$shop_port" &
  wait_for "http://127.0.0.1:$shop_port/search"
}

copy_shop() {
  mkdir -p "$1"
  cp "$ROOT"/examples/shop/*.* "$1"
  sed -i "s/:9000/:$shop_port/" "$1/shop.yaml"
}

copy_refunds() {
  mkdir -p examples && cp -r "$ROOT/examples/refunds" examples
}

shop_with_calls() {
  copy_shop .
  start_mock
  be_an_approver
  agent_key=$("$DUDUFU" keys create --route support --subject ada)
  refund 200
}

# Over 100 it is held. The mock loses the reply to a smaller one, whose outcome is then unknown.
refund() {
  local arguments="{\"order_id\": $RANDOM, \"amount\": $1, \"reason\": \"Broken\"}"
  "$DUDUFU" call create_refund "$arguments" --route support --key "$agent_key" || [ $? -ne 2 ]
}

# The fake Google Ads account, signed in to, as the project $1. Further arguments go to the fake.
# Its site is the mock, so that nothing leaves this machine.
practice_account() {
  local serving
  exec {serving}< <(PORT=0 exec "$FAKE_ADS" . "${@:2}")
  # shellcheck disable=SC2064
  trap "kill $!; jobs -p | xargs -r kill; wait" EXIT
  read -ru "$serving"
  start_mock
  be_an_approver
  "$DUDUFU" ads login sign-in.json
  printf '[search]\nprovider = "searxng"\nbase_url = "http://127.0.0.1:%s"\n' "$shop_port" >> dudufu.toml
  sed -i "s/harbour:/$1:/; s|https://[a-z]*.example|http://127.0.0.1:$shop_port|" "$REGISTRY"
  echo "    services: [تصليح سباكة, 水道修理]" >> "$REGISTRY"
  cp exports/* .
  cp "$EXPORTS/keyword-ideas-utf16.csv" "Keyword Stats.csv"
  tee ads.csv < "$EXPORTS/ads.csv" > "Ad report.csv"
}
