// Package spool keeps a message while it arrives: in memory if it is small,
// else in a file, so that many slow uploads cost little memory. It is not a
// queue. The file has no name, and goes with the process.
package spool

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"sync"
)

// MemoryLimit is the size from which a message waits on disk.
const MemoryLimit = 128 << 10

// writeSize is how much of such a message is gathered for each write.
const writeSize = 32 << 10

// rooms spare a message the copying of a buffer that grows.
var rooms = sync.Pool{New: func() any { return new([MemoryLimit]byte) }}

// ErrTooLarge means that a message has passed its size limit.
var ErrTooLarge = errors.New("the message is too large")

// Buffer collects one message and gives each of its lines a CRLF, so that the
// scanner, Postfix and every later server agree on where lines end. As in
// Postfix, a bare LF ends a line, and a bare CR within one becomes a space.
type Buffer struct {
	dir   string
	limit int64

	tail    []byte             // what is not in the file
	room    *[MemoryLimit]byte // holds the tail while a small message arrives
	file    *os.File
	written int64
	returns int64 // CRs that may yet turn out to end a line
	midLine bool
	err     error
}

// New returns a buffer for at most limit bytes, which spills into dir.
func New(dir string, limit int64) *Buffer { return &Buffer{dir: dir, limit: limit} }

// Size returns the length of the message so far.
func (b *Buffer) Size() int64 { return b.written + int64(len(b.tail)) }

// Write adds to the message. After an error, it keeps returning that error.
func (b *Buffer) Write(p []byte) (int, error) {
	rest := p
	if b.returns == 0 {
		n := properLines(p)
		if rest = p[n:]; n > 0 {
			b.add(p[:n])
			b.midLine = false
		}
	}
	for line := range bytes.Lines(rest) {
		text, ended := bytes.CutSuffix(line, []byte{'\n'})
		kept := len(text)
		for kept > 0 && text[kept-1] == '\r' {
			kept--
		}
		if kept > 0 {
			b.addText(text[:kept])
		}
		b.returns += int64(len(text) - kept)
		if ended {
			b.endLine()
		}
	}
	if b.err != nil {
		return 0, b.err
	}
	return len(p), nil
}

// properLines returns the length of p's whole lines if they need no change, as is usual, and else 0.
func properLines(p []byte) (length int) {
	lines := 0
	for line := range bytes.Lines(p) {
		if n := len(line); line[n-1] != '\n' {
			break
		} else if n < 2 || line[n-2] != '\r' {
			return 0
		}
		lines, length = lines+1, length+len(line)
	}
	if bytes.Count(p[:length], []byte{'\r'}) != lines {
		return 0
	}
	return length
}

func (b *Buffer) addText(text []byte) {
	for ; b.returns > 0 && b.err == nil; b.returns-- {
		b.add([]byte{' '})
	}
	if bytes.IndexByte(text, '\r') >= 0 {
		text = bytes.ReplaceAll(text, []byte{'\r'}, []byte{' '})
	}
	b.add(text)
	b.midLine = true
}

func (b *Buffer) endLine() {
	b.add([]byte("\r\n"))
	b.returns, b.midLine = 0, false
}

func (b *Buffer) add(p []byte) {
	switch {
	case b.err != nil:
		return
	case b.Size()+int64(len(p)) > b.limit:
		b.err = ErrTooLarge
		return
	case len(b.tail)+len(p) > MemoryLimit, b.file != nil && len(b.tail)+len(p) > writeSize:
		if err := b.spill(p); err != nil {
			b.err = fmt.Errorf("spooling the message: %w", err)
		}
		return
	case b.tail == nil && b.file == nil:
		b.room, _ = rooms.Get().(*[MemoryLimit]byte)
		b.tail = b.room[:0]
	}
	b.tail = append(b.tail, p...)
}

// replaceTail also gives back the room, so nothing outside may refer to that.
func (b *Buffer) replaceTail(tail []byte) {
	if b.room != nil {
		rooms.Put(b.room)
	}
	b.tail, b.room = tail, nil
}

// spill moves the tail, and p after it, to the file.
func (b *Buffer) spill(p []byte) (err error) {
	if b.file == nil {
		if b.file, err = os.CreateTemp(b.dir, "spool-"); err != nil {
			return err
		}
		if err := os.Remove(b.file.Name()); err != nil {
			return err
		}
	}
	for _, part := range [...][]byte{b.tail, p} {
		if len(part) > 0 && err == nil {
			_, err = b.file.Write(part)
			b.written += int64(len(part))
		}
	}
	if b.tail = b.tail[:0]; b.room != nil {
		b.replaceTail(nil)
	}
	return err
}

// Bytes returns the whole message, or the error that cut it short.
func (b *Buffer) Bytes() ([]byte, error) {
	if b.midLine {
		b.endLine()
	}
	if b.err != nil {
		return nil, b.err
	} else if b.file == nil {
		b.replaceTail(bytes.Clone(b.tail))
		return b.tail, nil
	}
	raw := make([]byte, b.Size())
	if _, err := b.file.ReadAt(raw[:b.written], 0); err != nil {
		return nil, fmt.Errorf("reading the spooled message: %w", err)
	}
	copy(raw[b.written:], b.tail)
	return raw, nil
}

// Header returns the fields before the first empty line, even of a message that was cut
// short after them. It fails if that line is not within the first MemoryLimit bytes.
func (b *Buffer) Header() (header []byte, ok bool) {
	start := b.tail
	if b.written > 0 {
		start = make([]byte, min(b.Size(), MemoryLimit))
		n, _ := b.file.ReadAt(start[:min(b.written, MemoryLimit)], 0) // what is missing fails below
		if int64(n) == b.written {
			n += copy(start[n:], b.tail)
		}
		start = start[:n]
	}
	if bytes.HasPrefix(start, []byte("\r\n")) {
		return nil, true
	}
	if end := bytes.Index(start, []byte("\r\n\r\n")); end >= 0 {
		return bytes.Clone(start[:end+2]), true
	}
	return bytes.Clone(start), b.err == nil && b.file == nil // a message without a body
}

// Close frees the memory or the file. What Bytes and Header have returned stays valid.
func (b *Buffer) Close() {
	b.written, b.err = b.Size(), os.ErrClosed
	b.replaceTail(nil)
	if b.file != nil {
		_ = b.file.Close()
	}
}
