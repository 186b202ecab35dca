version: "2"
linters:
  default: standard
  enable: [errorlint, gocritic, misspell, nilerr, revive, unconvert, unparam, wastedassign]
  settings:
    misspell:
      ignore-rules: [analyses]
  exclusions:
    presets: [std-error-handling]
