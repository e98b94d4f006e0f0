# .ci/release runs this. It builds the archives into dist, and publishes nothing.
version: 2
project_name: rowdiff
before:
  hooks: [bash .ci/release-files]
builds:
  - main: ./cmd/rowdiff
    env: [CGO_ENABLED=0]
    goos: [linux, darwin, windows]
    goarch: [amd64, arm64]
    flags: [-trimpath, -buildvcs=true]
    ldflags: [-s -w] # The toolchain stamps the version, from the tag or else the commit.
    mod_timestamp: "{{ .CommitTimestamp }}"
archives:
  - wrap_in_directory: true
    format_overrides:
      - {goos: windows, formats: [zip]}
    files:
      - LICENSE
      - README.md
      - docs/*.*
      - docs/databases/*
      - examples/**/*
      - {src: bin/release/completions/*, dst: completions, strip_parent: true}
      - {src: bin/release/THIRD_PARTY_NOTICES, strip_parent: true}
checksum:
  name_template: checksums.txt
changelog:
  disable: true
release:
  disable: true
