package settings

import (
	"runtime/debug"
	"strings"
)

// Version is the module's version, which Go derives from the tag or the commit. It is always a semantic version.
func Version() string {
	info, ok := debug.ReadBuildInfo()
	if ok && strings.HasPrefix(info.Main.Version, "v") {
		return info.Main.Version
	}
	return "v0.0.0-unknown"
}
