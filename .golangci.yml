version: "2"
run:
  timeout: 30m
linters:
  default: standard
  enable: [errorlint, nolintlint, misspell, unconvert, copyloopvar, intrange, nilerr, usestdlibvars]
  settings:
    errcheck:
      # Closing something that was only read loses nothing.
      exclude-functions: [(io.Closer).Close, (io.ReadCloser).Close, (*os.File).Close, (*database/sql.Rows).Close]
  exclusions:
    rules:
      - linters: [errcheck]
        source: '^\s*defer .*\.Close\(\)$'
formatters:
  enable: [gofmt]
issues:
  max-issues-per-linter: 0
  max-same-issues: 0
