package photo

import (
	"fmt"
	"runtime"
	"sync"

	"github.com/dustin/go-humanize"

	"egsh/engine/work"
)

// decoding counts the memory of the photos that are being decoded, so that it
// does not grow with the number of cores.
var decoding = struct {
	*sync.Cond
	bytes int64
}{Cond: sync.NewCond(new(sync.Mutex))}

// reserve waits until a decode fits beside the others, or refuses one that
// would not fit alone. The rest of the program is left a quarter of the memory.
func reserve(bytes int64, what string) (release func(), err error) {
	const slight, mostAtOnce = 1 << 20, 2 << 30
	if bytes < slight {
		return func() {}, nil
	}
	limit := work.Memory()
	if bytes > limit/4*3 {
		return nil, fmt.Errorf("%s needs about %s of memory to read, and there is %s in all; %s",
			what, humanize.IBytes(uint64(bytes)), humanize.IBytes(uint64(limit)), smallerCopy)
	}
	decoding.L.Lock()
	defer decoding.L.Unlock()
	for decoding.bytes > 0 && decoding.bytes+bytes > min(limit/2, mostAtOnce) {
		decoding.Wait()
	}
	decoding.bytes += bytes
	return func() {
		if bytes > min(limit/8, mostAtOnce/4) {
			runtime.GC() // Or the next photo would be allocated before this one was collected.
		}
		decoding.L.Lock()
		defer decoding.L.Unlock()
		decoding.bytes -= bytes
		decoding.Broadcast()
	}, nil
}
