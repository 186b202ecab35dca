package work

import (
	"fmt"
	"math"
	"runtime/debug"

	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"
)

// Memory returns the bytes that work may plan to use: the machine's memory, or
// GOMEMLIMIT where that is lower.
func Memory() int64 {
	limit := debug.SetMemoryLimit(-1)
	if total := memory.TotalMemory(); total > 0 && total < math.MaxInt64 {
		limit = min(limit, int64(total))
	}
	return limit
}

// Reserve refuses work that would not fit in memory, before any is taken. The
// error gives the estimate and the way out.
func Reserve(bytes float64, what, wayOut string) error {
	if have := Memory(); bytes > float64(have) {
		return fmt.Errorf("%s needs about %s of memory, and there is %s; %s",
			what, humanize.IBytes(uint64(min(bytes, 1<<62))), humanize.IBytes(uint64(have)), wayOut)
	}
	return nil
}
