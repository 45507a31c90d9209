package wrap

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/tilecfg/tilecfg/internal/driver/input"
	"github.com/tilecfg/tilecfg/internal/driver/settings"
	"github.com/tilecfg/tilecfg/internal/driver/toolchain"
)

// expandArguments returns the compiler's arguments, followed by those in response files. They only tell what the
// driver does itself; the jobs come from the driver. A response file that is a pipe is replaced by a copy.
func (w *wrapper) expandArguments() (toolchain.Job, error) {
	args := append(toolchain.Job{}, w.command[1:]...)
	seen := make(map[string]bool)
	for i := 0; i < len(args); i++ {
		path, isResponseFile := strings.CutPrefix(args[i], "@")
		if !isResponseFile || seen[path] {
			continue
		}
		seen[path] = true
		info, err := os.Stat(path)
		isDirect := i+1 < len(w.command)
		if err != nil || info.IsDir() || !info.Mode().IsRegular() && !isDirect {
			continue // for the compiler to report or to read
		}
		text, err := os.ReadFile(path)
		if err != nil {
			continue
		}
		if !info.Mode().IsRegular() {
			saved := w.session.Temporary(fmt.Sprint("arguments-", i))
			if err := os.WriteFile(saved, text, 0o600); err != nil {
				return nil, err
			}
			w.command[i+1], w.keptInput = "@"+saved, true
		}
		words, _ := settings.Words(string(text))
		args = append(args, words...)
	}
	return args, nil
}

func looksLikeSource(arg string) bool {
	return input.IsSource(arg) || filepath.Ext(arg) == ".ll" || filepath.Ext(arg) == ".bc"
}

// isDriverOutput reports whether a flag asks for something that the driver writes only when it runs the jobs itself.
func isDriverOutput(arg string) bool {
	return strings.HasPrefix(arg, "-MJ") || arg == "-gen-cdb-fragment-path" || strings.HasPrefix(arg, "-fproc-stat-report")
}
