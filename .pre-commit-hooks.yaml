- id: stilltrue
  name: stilltrue check
  description: Finds the lines of AGENTS.md, CLAUDE.md and rule files that a change makes stale.
  entry: stilltrue check
  language: python
  pass_filenames: false
  always_run: true
