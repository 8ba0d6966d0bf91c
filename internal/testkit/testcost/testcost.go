// Package testcost checks that reading outside bytes takes memory and time in proportion to their number.
package testcost

import (
	"flag"
	"hash/fnv"
	"math/rand/v2"
	"runtime/metrics"
	"strings"
	"syscall"
	"testing"
	"time"
)

// Limit is the most that a piece of work may cost.
type Limit struct {
	// Bytes counts all allocations, freed or not.
	Bytes uint64
	// CPU is checked only under go test -fuzz, so that a loaded machine cannot fail an ordinary run.
	CPU time.Duration
}

// For returns the limit for an input of so many bytes. It lies far above what a reader needs
// for one pass, and below what it needs if it starts again at each line or token of a large input.
func For(size int) Limit {
	return Limit{Bytes: 16<<20 + 512*uint64(size), CPU: time.Second/2 + 4*time.Microsecond*time.Duration(size)}
}

// Check fails the test if work passes the limit. It measures the whole process, so no other test may run in parallel.
func (l Limit) Check(t *testing.T, work func()) {
	t.Helper()
	bytes, cpu := allocated(), cpuTime()
	work()
	bytes, cpu = allocated()-bytes, cpuTime()-cpu
	if bytes > l.Bytes {
		t.Errorf("allocated %d MB, and the limit is %d MB", bytes>>20, l.Bytes>>20)
	}
	if cpu > l.CPU && fuzzing() {
		t.Errorf("took %v of CPU time, and the limit is %v", cpu, l.CPU)
	}
}

// Fuzz is f.Fuzz with a limit on the cost of each input.
//
// A fuzzer's inputs are too short to show a cost that grows with the square of their length,
// so some are tried again with a short piece repeated. The input decides which, so a failure can be replayed.
func Fuzz[T string | []byte](f *testing.F, check func(*testing.T, T)) {
	const oneIn, longestPiece, stretchedSize = 256, 48, 256 << 10
	f.Fuzz(func(t *testing.T, input T) {
		text := string(input)
		For(len(text)).Check(t, func() { check(t, input) })

		hash := fnv.New64a()
		hash.Write([]byte(text))
		random := rand.New(rand.NewPCG(hash.Sum64(), 0))
		if text == "" || t.Failed() || random.IntN(oneIn) != 0 {
			return
		}
		start := random.IntN(len(text))
		piece := text[start:min(len(text), start+1+random.IntN(1+random.IntN(longestPiece)))]
		stretched := T(text[:start] + strings.Repeat(piece, stretchedSize/len(piece)) + text[start:])
		t.Logf("with %q repeated at byte %d", piece, start)
		For(len(stretched)).Check(t, func() { check(t, stretched) })
	})
}

func fuzzing() bool {
	worker := flag.Lookup("test.fuzzworker")
	return worker != nil && worker.Value.String() == "true"
}

// allocated does not stop the world, as runtime.ReadMemStats does.
func allocated() uint64 {
	sample := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	metrics.Read(sample)
	return sample[0].Value.Uint64()
}

func cpuTime() time.Duration {
	var usage syscall.Rusage
	_ = syscall.Getrusage(syscall.RUSAGE_SELF, &usage) // fails only for a wrong argument
	return time.Duration(usage.Utime.Nano() + usage.Stime.Nano())
}
