# `system` uses the installed lain, and leaves the smoke command its own PATH.
- id: lain
  name: lain
  description: Refuse to commit another live agent's files, then run the smoke command.
  entry: lain hooks pre-commit
  language: system
  pass_filenames: false
  always_run: true
  stages: [pre-commit]
