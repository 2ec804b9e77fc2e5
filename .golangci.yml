version: "2"
linters:
  default: standard
  enable: [bodyclose, errorlint, misspell, nilerr, rowserrcheck, unconvert, unparam, usestdlibvars, wastedassign]
  settings:
    misspell:
      locale: ""
  exclusions:
    presets: [std-error-handling]
