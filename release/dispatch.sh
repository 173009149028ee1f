#!/bin/sh
# The plugin's bin/hookguard: starts the binary for this system. It runs on every tool call, so it starts nothing else.

if [ -r /proc/sys/kernel/arch ]; then
  read -r processor </proc/sys/kernel/arch
  binary=../libexec/hookguard-linux-$processor
# Before Linux 6.1, the dynamic loader's name tells the processor.
elif [ -e /lib64/ld-linux-x86-64.so.2 ] || [ -e /lib/ld-musl-x86_64.so.1 ]; then
  binary=../libexec/hookguard-linux-x86_64
elif [ -e /lib/ld-linux-aarch64.so.1 ] || [ -e /lib/ld-musl-aarch64.so.1 ]; then
  binary=../libexec/hookguard-linux-aarch64
elif [ -e /System/Library/CoreServices ]; then
  binary=../libexec/hookguard-macos
elif [ "$OS" = Windows_NT ]; then
  binary=hookguard.exe
else
  binary=none
fi

binary=${0%[/\\]*}/$binary
if [ -x "$binary" ]; then
  exec "$binary" "$@"
fi

trouble="the plugin has no binary that runs on this system, so no edit is checked. To build one, run \`cargo install --locked --path . && hookguard install\` in a checkout of hookguard."
if [ "${1:-hook}" != hook ] || [ -t 0 ]; then
  echo "hookguard: $trouble" >&2
  exit 1
fi

cat >/dev/null
told=${CLAUDE_PLUGIN_DATA:-${0%/*}}/told-no-binary
if [ ! -d "$told" ] && mkdir -p "$told" 2>/dev/null; then
  echo "{\"systemMessage\": \"hookguard missing: $trouble\"}"
fi
exit 0
