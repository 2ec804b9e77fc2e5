//go:build !cgo

package store

// Without cgo the SQLite driver compiles, and then fails on first use. This
// line stops the build instead, with its own text as the message.
var _ int = "opco needs cgo for SQLite: install a C compiler (gcc or clang), and build with CGO_ENABLED=1"
