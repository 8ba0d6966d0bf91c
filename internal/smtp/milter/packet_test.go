package milter

import (
	"bytes"
	"context"
	"encoding/binary"
	"io"
	"log/slog"
	"net"
	"testing"
	"time"

	"github.com/d--j/go-milter"
	"pgregory.net/rapid"

	"github.com/phishgate/phishgate/internal/pipeline"
	"github.com/phishgate/phishgate/internal/testkit/testcost"
)

func packet(content string) []byte {
	return append(binary.BigEndian.AppendUint32(nil, uint32(len(content))), content...)
}

var negotiation = packet("O\x00\x00\x00\x06\x00\x00\x01\xff\x00\x1f\xff\xff")

// listen serves until the test ends, and returns a function that has one conversation.
func listen(t testing.TB, serve func(net.Listener)) func(input []byte) []byte {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { listener.Close() })
	go serve(listener)
	return func(input []byte) []byte {
		conn, err := net.Dial("tcp", listener.Addr().String())
		if err != nil {
			panic(err)
		}
		defer conn.Close()
		_, _ = conn.Write(input) // the server may hang up first
		_ = conn.(*net.TCPConn).CloseWrite()
		output, _ := io.ReadAll(conn)
		return output
	}
}

// library serves a milter that does nothing. A panic in it ends the test binary.
func library(listener net.Listener) {
	for conn, err := listener.Accept(); err == nil; conn, err = listener.Accept() {
		converse(context.Background(), conn, milter.NoOpMilter{})
	}
}

func init() { redirectLog.Do(func() { milter.LogWarning = func(string, ...any) {} }) }

func TestNoPacketPanicsTheLibrary(t *testing.T) {
	converse := listen(t, library)
	for _, command := range "ABCDEHKLMNOQRTU?" {
		for _, data := range []string{"", "\x00", "a", "a\x00", "\x004", "a\x006\x00", "a\x00L\x00\x00", "C\x00", "Ma", "\x00\x00\x00"} {
			if len(converse(append(bytes.Clone(negotiation), packet(string(command)+data)...))) == 0 {
				t.Fatalf("no negotiation before %c%q", command, data)
			}
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		input := bytes.Clone(negotiation)
		for _, content := range rapid.SliceOf(rapid.StringMatching(`[A-EHK-ORTU]?[\x00a46CM]{0,6}`)).Draw(t, "packets") {
			input = append(input, packet(content)...)
		}
		converse(input)
	})
}

func FuzzPackets(f *testing.F) {
	converse := listen(f, library)
	f.Add(append(packet("Chost\x004\x00\x19127.0.0.1\x00"), packet("M<a@b>\x00SIZE=1\x00")...))
	f.Add([]byte{0, 0, 0, 0})
	testcost.Fuzz(f, func(_ *testing.T, input []byte) { converse(append(bytes.Clone(negotiation), input...)) })
}

func TestAPanicInASessionDefersAndClosesIt(t *testing.T) {
	// A pipeline without settings fails at MAIL.
	converse := listen(t, New(&pipeline.Pipeline{Logger: slog.New(slog.DiscardHandler)}).Serve)
	for range 2 {
		if output := converse(append(bytes.Clone(negotiation), packet("M<a@b>\x00")...)); !bytes.HasSuffix(output, packet("t")) {
			t.Errorf("answered %q", output)
		}
	}
}

func TestABusyPostfixMayBeSlowToNegotiate(t *testing.T) {
	postfix, conn := net.Pipe()
	converse(t.Context(), conn, milter.NoOpMilter{})
	time.Sleep(1200 * time.Millisecond)
	if _, err := postfix.Write(negotiation); err != nil {
		t.Fatal(err)
	}
	if _, err := postfix.Read(make([]byte, 1)); err != nil {
		t.Fatal(err)
	}
}
