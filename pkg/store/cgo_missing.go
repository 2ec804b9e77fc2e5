//go:build !cgo

package store

// Without cgo the SQLite driver lacks names that this package uses. The file's
// name sorts first, so the compiler opens its complaints with this line.
var _ int = "opco needs cgo for SQLite: install a C compiler (gcc or clang), and build with CGO_ENABLED=1"
