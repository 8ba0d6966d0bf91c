// Package quota bounds the work and memory spent on an attachment. It counts
// work, not time, so that a message gets the same verdict on a busy machine.
package quota

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
	"sync"

	"github.com/klauspost/compress/flate"
)

// PackedCost is the work for a byte of compressed input. A stream can be made of
// empty blocks, so what comes out of it says nothing about the work.
const PackedCost = 8

// ErrExceeded ends a stream whose quota is spent.
var ErrExceeded = errors.New("the quota is spent")

// Quota is an allowance of work and memory.
type Quota struct {
	// Left is the work that may still be done. The unit is a byte unpacked or parsed, about 5 ns.
	Left int
	Room int             // the bytes that may still be kept in memory
	Done <-chan struct{} // once it is closed, nothing more is allowed

	Exceeded bool   // something was left undone for want of allowance
	Waste    string // how the input is built to waste work, if a reader saw that: "has streams that overlap"
}

// Cancelled reports whether Done is closed.
func (q *Quota) Cancelled() bool {
	select {
	case <-q.Done:
		return true
	default:
		return false
	}
}

// Spend takes work from the allowance, and reports whether that much was left.
func (q *Quota) Spend(work int) bool { return q.Take(work, 0) }

// Keep is Spend for bytes that also stay in memory.
func (q *Quota) Keep(size int) bool { return q.Take(size, size) }

// Take takes work and memory, or neither.
func (q *Quota) Take(work, size int) bool {
	if work > q.Left || size > q.Room || work < 0 || size < 0 || q.Cancelled() {
		q.Exceeded = true
		return false
	}
	q.Left, q.Room = q.Left-work, q.Room-size
	return true
}

// Share runs a job on one nth of what is left, so that it cannot starve the jobs after it.
// It reports whether that was enough. Exceeded is left to the caller, who may go on.
func (q *Quota) Share(n int, job func(*Quota)) (enough bool) {
	share := Quota{Left: q.Left / n, Room: q.Room / n, Done: q.Done, Waste: q.Waste}
	q.Left, q.Room = q.Left-share.Left, q.Room-share.Room
	job(&share)
	q.Left, q.Room, q.Waste = q.Left+share.Left, q.Room+share.Room, share.Waste
	return !share.Exceeded
}

// Meter returns a reader that spends cost for each byte that r yields.
func (q *Quota) Meter(r io.Reader, cost int) io.Reader { return &meter{r, q, cost} }

type meter struct {
	r     io.Reader
	quota *Quota
	cost  int
}

func (m *meter) Read(p []byte) (int, error) {
	n, err := m.r.Read(p)
	return m.quota.charge(n, m.cost, err)
}

// MeterAt is Meter for a file that is read in any order.
func (q *Quota) MeterAt(r io.ReaderAt, cost int) io.ReaderAt { return &meterAt{r, q, cost} }

type meterAt struct {
	r     io.ReaderAt
	quota *Quota
	cost  int
}

func (m *meterAt) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.r.ReadAt(p, offset)
	return m.quota.charge(n, m.cost, err)
}

// charge pays for a read, and returns its result.
func (q *Quota) charge(n, cost int, err error) (int, error) {
	if !q.Spend(1 + n*cost) {
		q.Left = 0 // the work has been done
		return 0, ErrExceeded
	}
	return n, err
}

// Read returns what r yields until it ends or fails, or the allowance is spent.
// A damaged stream is worth reading as far as it goes.
func (q *Quota) Read(r io.Reader) []byte {
	const step = 64 << 10
	data := make([]byte, 0, bytes.MinRead)
	for {
		if len(data) == cap(data) {
			data = slices.Grow(data, min(len(data), q.Room+1))
		}
		n, err := r.Read(data[len(data):min(cap(data), len(data)+step)])
		if !q.Keep(n) {
			return data
		}
		if data = data[:len(data)+n]; err != nil {
			return data
		}
	}
}

// inflater is reused: an archive or a PDF has many small streams, and each new one clears 40 KB.
type inflater struct {
	io.Reader
	input *bufio.Reader
}

var inflaters = sync.Pool{New: func() any {
	input := bufio.NewReader(nil)
	return &inflater{flate.NewReader(input), input}
}}

// Inflate unpacks a DEFLATE stream and charges its input. The caller charges the output, and closes it.
func (q *Quota) Inflate(packed io.Reader) io.ReadCloser {
	const setUp = 1000
	if !q.Spend(setUp) {
		return io.NopCloser(bytes.NewReader(nil))
	}
	f, _ := inflaters.Get().(*inflater)
	f.input.Reset(q.Meter(packed, PackedCost))
	resetter, _ := f.Reader.(flate.Resetter)
	_ = resetter.Reset(f.input, nil) // it never fails
	return f
}

func (f *inflater) Close() error {
	f.input.Reset(nil) // lets go of the message
	inflaters.Put(f)
	return nil
}
