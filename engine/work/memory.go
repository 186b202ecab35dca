package work

import (
	"cmp"
	"fmt"
	"math"
	"os"
	"runtime/debug"
	"strconv"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"
	"github.com/dustin/go-humanize"
	"github.com/pbnjay/memory"
)

// Memory returns the bytes that work may plan to use: the least of the machine's
// memory, its Allowance and GOMEMLIMIT.
func Memory() int64 {
	return min(debug.SetMemoryLimit(-1), Allowance(), limitOf(memory.TotalMemory()))
}

var cgroupLimit = sync.OnceValues(memlimit.FromCgroup)

// Allowance returns the bytes past which a container or Slurm may kill the process, or math.MaxInt64.
// Slurm's variables count too, since a cluster may enforce them without cgroups.
func Allowance() int64 {
	number := func(name string) uint64 {
		n, _ := strconv.ParseUint(os.Getenv(name), 10, 32) // One that is not set is 0.
		return n
	}
	mebibytes := cmp.Or(number("SLURM_MEM_PER_NODE"), number("SLURM_MEM_PER_CPU")*number("SLURM_CPUS_ON_NODE"))
	cgroup, _ := cgroupLimit() // It is 0 where there is none.
	return min(limitOf(cgroup), limitOf(mebibytes<<20))
}

// limitOf takes 0 for no limit.
func limitOf(bytes uint64) int64 {
	if bytes == 0 {
		return math.MaxInt64
	}
	return int64(min(bytes, math.MaxInt64))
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
