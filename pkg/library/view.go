// Package library reads the user's own files.
package library

// View is what one run may read.
type View struct{}
