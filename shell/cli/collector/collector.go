// Package collector paces the garbage collector for the egsh program, unless GOGC does.
//
// It is a package of its own so that it is initialised before the libraries. Their
// tables are not garbage, and searching them for some would take a third of start-up.
package collector

import (
	"os"
	"runtime/debug"
	"time"
)

const (
	// startUp is long enough for that, and for a quick command to finish.
	startUp = 25 * time.Millisecond
	// The heap is a few large matrices with no pointers, so collecting often is nearly free and halves the peak.
	growthPercent = 25
)

func init() {
	if os.Getenv("GOGC") == "" {
		debug.SetGCPercent(-1)
		time.AfterFunc(startUp, func() { debug.SetGCPercent(growthPercent) })
	}
}
