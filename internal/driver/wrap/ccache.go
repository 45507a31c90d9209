package wrap

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"os"

	"github.com/tilecfg/tilecfg/internal/driver/settings"
)

const (
	// FlagsVariable holds flags for wrap. Those of the command line come after them.
	FlagsVariable = "TILECFG_FLAGS"
	// ccacheVariable stands for the word "wrap", since ccache puts only programs in front of the compiler.
	ccacheVariable = "TILECFG_UNDER_CCACHE"
)

// UnderCcache reports whether ccache has started this process, with a compiler's command line as its arguments.
func UnderCcache() bool { return os.Getenv(ccacheVariable) != "" }

// runCcache puts tilecfg behind ccache, so that a hit costs nothing more. The cache's key gains all that
// the result depends on: this program, its flags and its costs.
func (w *wrapper) runCcache() (int, error) {
	self, err := os.Executable()
	if err != nil {
		return 0, err
	}
	info, err := os.Stat(self)
	if err != nil {
		return 0, err
	}
	flags := settings.Line(w.Flags)
	key := sha256.Sum256(fmt.Append(nil, info.Size(), info.ModTime().UnixNano(), flags, w.Settings.Options.Costs))
	err = errors.Join(
		os.Setenv("CCACHE_NAMESPACE", fmt.Sprintf("%stilecfg-%x", os.Getenv("CCACHE_NAMESPACE"), key[:8])),
		os.Setenv("CCACHE_PREFIX", self), os.Setenv(FlagsVariable, flags), os.Setenv(ccacheVariable, "1"))
	if len(w.Settings.Reports.Targets()) > 0 { // a hit would not write them
		err = errors.Join(err, os.Setenv("CCACHE_RECACHE", "1"))
	}
	if err != nil {
		return 0, err
	}
	return become(w.path, w.command)
}
