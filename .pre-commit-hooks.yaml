- id: stilltrue
  name: stilltrue check
  description: Reports the lines of agent memory files that later commits have made stale.
  entry: stilltrue check
  language: python
  args: [AGENTS.md, --git-log, HEAD]
  pass_filenames: false
  always_run: true
