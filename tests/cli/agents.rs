//! Agents other than Claude Code and Codex.
