package config

import (
	"cmp"
	"runtime/debug"
)

// release is set by the release recipe, with -ldflags "-X opco/config.release=v1.2.3".
var release string

// Version names this build: a release, else the commit that Go recorded, else "devel".
func Version() string {
	recorded := "devel"
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		recorded = cmp.Or(info.Main.Version, recorded)
	}
	return cmp.Or(release, recorded)
}
