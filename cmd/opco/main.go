// Command opco is a research desk for the terminal.
package main

import (
	"os"

	"opco/pkg/cli"
)

func main() { os.Exit(cli.Main()) }
