//go:build linux

package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// command is a program and its arguments.
type command []string

// usage is what a process took. The zero usage stands for one that was not run.
type usage struct {
	time     time.Duration
	cpu      time.Duration // user and system, with that of children
	refused  bool
	memory   int64 // peak resident bytes
	timedOut bool
}

// errTooSlow says that an input cannot be had: llc is quadratic on its way to the cut, too.
var errTooSlow = errors.New("llc takes over 3 minutes to make it")

func (c command) run() error {
	ctx, cancel := context.WithTimeout(context.Background(), 3*time.Minute)
	defer cancel()
	used, err := c.measure(ctx)
	if used.timedOut {
		return errTooSlow
	}
	return err
}

func (c command) measure(ctx context.Context) (usage, error) {
	var stderr strings.Builder
	process := exec.CommandContext(ctx, c[0], c[1:]...)
	process.Stderr, process.WaitDelay = &stderr, time.Second
	start := time.Now()
	err := process.Run()
	elapsed := time.Since(start)
	if errors.Is(ctx.Err(), context.DeadlineExceeded) {
		return usage{time: elapsed, timedOut: true}, nil
	}
	var used usage
	if state := process.ProcessState; state != nil {
		used = usage{
			time: elapsed, cpu: state.UserTime() + state.SystemTime(), memory: state.SysUsage().(*syscall.Rusage).Maxrss << 10,
			refused: state.ExitCode() == 1,
		}
	}
	if err != nil {
		err = fmt.Errorf("%s: %w: %.500s", strings.Join(c, " "), err, stderr.String())
	}
	return used, err
}

// race runs the commands in turns, so that a noisy spell hits all alike, and returns the median run of each.
// An empty command is skipped. One that is slow is run less often.
func (b *bench) race(mayRefuse bool, commands ...command) ([]usage, error) {
	runs := make([][]usage, len(commands))
	spent := make([]time.Duration, len(commands))
	for range b.runs {
		for i, c := range commands {
			if len(c) == 0 || spent[i] >= b.budget || len(runs[i]) > 0 && runs[i][0].timedOut {
				continue
			}
			ctx, cancel := context.WithTimeout(context.Background(), b.limit)
			used, err := c.measure(ctx)
			cancel()
			if err != nil && (!mayRefuse || !used.refused) {
				return nil, err
			}
			if used.refused && len(runs[i]) == 0 {
				log.Print(err)
			}
			spent[i] += used.time
			if b.cpuTime && !used.timedOut {
				used.time = used.cpu
			}
			runs[i] = append(runs[i], used)
		}
	}
	medians := make([]usage, len(commands))
	for i, all := range runs {
		if len(all) > 0 {
			slices.SortFunc(all, func(x, y usage) int { return cmp.Compare(x.time, y.time) })
			medians[i] = all[len(all)/2]
		}
	}
	return medians, nil
}

func (u usage) finished() bool { return u.time > 0 && !u.timedOut }

func (u usage) String() string {
	switch {
	case u.timedOut:
		return fmt.Sprintf("over %.0f s", u.time.Seconds())
	case !u.finished():
		return "-"
	case u.refused:
		return fmt.Sprintf("refused in %.1f ms", u.time.Seconds()*1000)
	}
	return fmt.Sprintf("%.1f ms, %.0f MB", u.time.Seconds()*1000, float64(u.memory)/1e6)
}

// relativeTo gives the ratios of time and of memory.
func (u usage) relativeTo(base usage) string {
	switch {
	case u.time == 0 || !base.finished():
		return "-"
	case u.timedOut:
		return fmt.Sprintf("over %.1fx", float64(u.time)/float64(base.time))
	}
	return fmt.Sprintf("%.2fx, %.1fx", float64(u.time)/float64(base.time), float64(u.memory)/float64(base.memory))
}
