# Headless Chromium for local files, cut off from the network. Source common.sh first.
# shellcheck shell=bash disable=SC2154

browser() {
  local flags=(--headless --disable-gpu --disable-quic --no-first-run --disable-sync
    --disable-background-networking --disable-component-update --disable-dev-shm-usage
    '--host-resolver-rules=MAP * ~NOTFOUND' --user-data-dir="$scratch/browser")
  # It refuses to start as root otherwise.
  ((EUID != 0)) || flags+=(--no-sandbox)
  timeout 300 chromium "${flags[@]}" "$@" 2>"$scratch/browser.log" ||
    fail "chromium failed:"$'\n'"$(<"$scratch/browser.log")"
}
