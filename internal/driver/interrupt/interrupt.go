// Package interrupt undoes unfinished work when a signal ends the process.
//
// One lock guards the list of things to undo, and the handler never gives it back. So once a signal has come, nothing
// new is begun, and no goroutine gets far enough to report the failures that the undoing causes.
package interrupt

import (
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"
)

// Undo removes a file or stops a process. It gets the signal, to pass it on.
type Undo func(os.Signal)

var signals = []os.Signal{os.Interrupt, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGQUIT}

// Signals go to the whole process, so this state is the package's.
var (
	lock     sync.Mutex
	pending  []*Undo
	announce func() // nil until Watch
)

// Watch makes the signals that end a process first undo what is pending, and then call say.
// It is for a command: a library leaves signals to its host.
func Watch(say func()) {
	announce = say
	received := make(chan os.Signal, 1)
	for _, s := range signals {
		if !signal.Ignored(s) { // as under nohup
			signal.Notify(received, s)
		}
	}
	go func() { end(<-received) }()
}

// Guard runs begin, and keeps its Undo for a signal until done is called. No signal is handled in between.
func Guard(begin func() (Undo, error)) (done func(), err error) {
	lock.Lock()
	defer lock.Unlock()
	undo, err := begin()
	if err != nil {
		return nil, err
	}
	pending = append(pending, &undo)
	return func() {
		lock.Lock()
		defer lock.Unlock()
		pending = slices.DeleteFunc(pending, func(u *Undo) bool { return u == &undo })
	}, nil
}

// Follow ends this process too if one of the watched signals has ended a child. A terminal sends its
// signal to both, and the child's death may be noticed first.
func Follow(child *os.ProcessState) {
	status, ok := child.Sys().(syscall.WaitStatus)
	if ok && announce != nil && status.Signaled() && slices.Contains(signals, os.Signal(status.Signal())) {
		end(status.Signal())
	}
}

// end dies of the signal, so that a shell or make sees what has happened and stops too.
func end(s os.Signal) {
	lock.Lock()
	for _, undo := range slices.Backward(pending) {
		(*undo)(s)
	}
	announce()
	if s != syscall.SIGQUIT { // on which Go would print its stacks
		signal.Reset(s)
		self, err := os.FindProcess(os.Getpid())
		if err == nil && self.Signal(s) == nil {
			time.Sleep(time.Second)
		}
	}
	number, _ := s.(syscall.Signal)
	os.Exit(128 + int(number))
}
