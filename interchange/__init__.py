"""The files of game engines, to presets and back. See docs/game-engines.md."""
