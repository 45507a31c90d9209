version: "2"
linters:
  default: standard
  enable: [errorlint, misspell, unconvert, unparam]
  exclusions:
    presets: [std-error-handling]
    rules:
      # An embedded opaque.Box is reached only through a generic interface, which this linter does not follow.
      - linters: [unused]
        text: '^(field|type) (parsed|outline|decisions|sharedWork) is unused'
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
