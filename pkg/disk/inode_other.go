//go:build !unix

package disk

// Inode returns 0: this system has no such number.
func Inode(string) uint64 { return 0 }
