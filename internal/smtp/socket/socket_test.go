package socket

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"net"
	"os"
	"testing"
	"time"
)

func pair(t *testing.T) (near, far net.Conn) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if near, err = net.Dial("tcp", listener.Addr().String()); err == nil {
		far, err = listener.Accept()
	}
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _, _ = near.Close(), far.Close() })
	return Direct(near), Direct(far)
}

func TestMoreThanTheBuffersHoldArrivesWhole(t *testing.T) {
	near, far := pair(t)
	sent := make([]byte, 20<<20)
	_, _ = rand.NewChaCha8([32]byte{}).Read(sent)
	go func() {
		if n, err := near.Write(sent); n != len(sent) || err != nil {
			t.Errorf("wrote %d bytes: %v", n, err)
		}
		_ = near.Close()
	}()
	if got, err := io.ReadAll(far); err != nil || !bytes.Equal(got, sent) {
		t.Errorf("read %d of %d bytes: %v", len(got), len(sent), err)
	}
}

func TestDeadlinesAndHangUpsEndAWait(t *testing.T) {
	near, far := pair(t)
	_ = near.SetDeadline(time.Now().Add(20 * time.Millisecond))
	large := make([]byte, 64<<20)
	if n, err := near.Write(large); n == len(large) || !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("wrote %d bytes that nobody reads: %v", n, err)
	}
	if _, err := near.Read(large); !errors.Is(err, os.ErrDeadlineExceeded) {
		t.Errorf("reading past the deadline: %v", err)
	}
	_, _ = near.SetDeadline(time.Time{}), far.Close()
	if _, err := near.Write(large); err == nil {
		t.Error("wrote to a peer that has gone")
	}
	_ = near.Close()
	if _, err := near.Read(large); !errors.Is(err, net.ErrClosed) {
		t.Errorf("reading a closed socket: %v", err)
	}
}
