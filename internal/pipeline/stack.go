package pipeline

import "runtime"

// growStack gives the goroutine at once the stack that a scan needs. Go would double
// it several times on the way down, and adjust every frame each time.
//
//go:noinline
func growStack() {
	var room [20 << 10]byte
	runtime.KeepAlive(&room)
}
