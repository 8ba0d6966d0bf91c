package pipeline

import "runtime"

// GrowStack gives the goroutine at once the stack that a scan needs. Go would double
// it several times on the way down, and adjust every frame each time. The sooner it is called, the less there is to move.
//
//go:noinline
func GrowStack() {
	var room [20 << 10]byte
	runtime.KeepAlive(&room)
}
