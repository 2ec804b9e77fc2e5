//go:build unix

package disk

import (
	"os"
	"syscall"
)

// Inode returns the number by which its file system knows path, or 0. A move
// keeps the number; a copy or an archive cannot bring one along.
func Inode(path string) uint64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Sys().(*syscall.Stat_t).Ino
}
