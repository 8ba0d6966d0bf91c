package memory

import (
	"fmt"
	"slices"
	"testing"
)

func TestOnlyUnchangedPagesOfTheProgramAreGivenBack(t *testing.T) {
	smaps := ""
	for i, m := range []struct {
		access, file       string
		anonymous, swapped int
	}{
		{"r-xp", "/usr/bin/phish gate", 0, 0},
		{"r--p", "/usr/bin/phish gate", 4, 0},
		{"r--p", "/usr/bin/phish gate", 0, 4},
		{"rw-p", "/usr/bin/phish gate", 0, 0},
		{"r--p", "/other/usr/bin/phish gate", 0, 0},
		{"r--p", "", 0, 0},
		{"r--p", "/usr/bin/phish gate", 0, 0},
	} {
		smaps += fmt.Sprintf("%xa000-%xb000 %s 00000000 fe:00 7    %s\nRss:    8 kB\nAnonymous:    %d kB\nSwap:    %d kB\nVmFlags: rd mr \n",
			i, i, m.access, m.file, m.anonymous, m.swapped)
	}
	if got, want := unchanged(smaps, "/usr/bin/phish gate"), []region{{0xa000, 0xb000}, {0x6a000, 0x6b000}}; !slices.Equal(got, want) {
		t.Errorf("got %x, want %x", got, want)
	}
	Release() // the program goes on
}
