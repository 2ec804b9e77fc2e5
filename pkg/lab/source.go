package lab

import "embed"

// Source holds the files of this package that make up a lab, for a program
// that must build one far from this checkout.
//
//go:embed chat.go embeddings.go exchange.go lab.go model.go responses.go script.go web.go
var Source embed.FS
