#!/bin/sh
# Tells the user, once in a session, that the plugin has no binary to run.
# It runs on a prompt because print mode shows nothing that is said at a session's start.

command -v hookguard >/dev/null && exec cat >/dev/null

umask 077
session=$(sed -n 's/.*"session_id": *"\([A-Za-z0-9_-]*\)".*/\1/p')
told=${CLAUDE_PLUGIN_DATA:-$HOME/.local/state/hookguard}/told
grep -qsxF -e "$session" "$told" && exit 0
{ mkdir -p "${told%/*}" && echo "$session" >>"$told"; } 2>/dev/null

cat <<'END'
{"systemMessage": "hookguard missing: the plugin is on, but no edit is checked until the hookguard binary is on Claude Code's PATH. To get it, run `cargo install --locked --path .` in a checkout of hookguard."}
END
