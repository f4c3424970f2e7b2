version: "2"

run:
  build-tags: [ci, e2e]
  timeout: 15m
  allow-parallel-runners: true

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - gocritic
    - intrange
    - misspell
    - nilerr
    - nolintlint
    - revive
    - unconvert
    - unparam
    - usestdlibvars
    - wastedassign
  settings:
    depguard:
      rules:
        runner-stays-small:
          list-mode: strict
          files: ["**/runner/**", "**/cmd/joinery-runner/**", "!$test"]
          allow:
            - $gostd
            - github.com/avast/retry-go/v4
            - github.com/joinery/joinery/runner
            - github.com/joinery/joinery/internal/pattern
            - github.com/joinery/joinery/internal/progress
            - github.com/joinery/joinery/internal/version
        leaves-import-nothing:
          list-mode: strict
          files: ["**/runner/plan/**", "**/runner/failure/**", "**/internal/pattern/**", "**/internal/progress/**", "!$test"]
          allow: [$gostd]
    nolintlint:
      require-explanation: true
      require-specific: true
  exclusions:
    presets: [std-error-handling]

formatters:
  enable: [gofmt, goimports]

issues:
  max-issues-per-linter: 0
  max-same-issues: 0
