package library

// HoldsKey reports whether a file has a private key in it, whatever its name.
func HoldsKey(path string) bool {
	data, _, err := readFile(path)
	return err == nil && skippedByContent(data) && privateKey().Match(data)
}
