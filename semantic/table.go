package semantic

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"runtime"
)

// The lookup table is an open-addressed hash table that is stored in the file.
// A slot holds the token's id plus one, under the top bits of its hash, which
// turn most misses away without a look at the spelling. Zero is an empty slot.
const (
	slotSize  = 4
	idBits    = 22
	idMask    = 1<<idBits - 1
	maxTokens = idMask
)

// The hash is FNV-1a, because it yields the hash of every prefix on the way.
const (
	hashStart uint32 = 2166136261
	hashPrime uint32 = 16777619
)

func hashByte(h uint32, b byte) uint32 { return (h ^ uint32(b)) * hashPrime }

func hashString(h uint32, s string) uint32 {
	for i := range len(s) {
		h = hashByte(h, s[i])
	}
	return h
}

// ID returns the id of the token with exactly this spelling, or -1.
func (v *Vectors) ID(token string) int32 { return v.find(hashString(hashStart, token), "", token) }

// find looks for the token prefix+rest, whose hash is h.
func (v *Vectors) find(h uint32, prefix, rest string) int32 {
	mask := uint32(len(v.slots)/slotSize - 1)
	for i := h & mask; ; i = (i + 1) & mask {
		slot := binary.LittleEndian.Uint32(v.slots[i*slotSize:])
		if slot == 0 {
			return -1
		}
		if (slot^h)&^idMask != 0 {
			continue
		}
		id := int32(slot&idMask) - 1
		s := v.spelling(id)
		if len(s) == len(prefix)+len(rest) && string(s[len(prefix):]) == rest && string(s[:len(prefix)]) == prefix {
			return id
		}
	}
}

// fetch brings into the cache what find will read for up to a batch of hashes. A lookup waits on memory
// three times in a row; in loops this short, the processor waits for all the lookups at once.
func (v *Vectors) fetch(hashes []uint32) {
	var room [batch]uint32
	found, mask, n := room[:len(hashes)], uint32(len(v.slots)/slotSize-1), 0
	for i, h := range hashes {
		found[i] = binary.LittleEndian.Uint32(v.slots[h&mask*slotSize:])
	}
	for i, slot := range found {
		if found[n] = slot & idMask; slot != 0 && (slot^hashes[i])&^idMask == 0 {
			n++
		}
	}
	for i, idPlusOne := range found[:n] {
		found[i] = v.field(int32(idPlusOne-1), entryEnd)
	}
	var sum byte
	for _, end := range found[:n] {
		if end > 0 {
			sum += v.spellings[end-1]
		}
	}
	runtime.KeepAlive(sum)
}

// buildSlots leaves at least half of the slots empty.
func buildSlots(entries []Entry) []byte {
	mask := uint32(1)<<bits.Len(uint(2*len(entries))) - 1
	slots := make([]byte, (mask+1)*slotSize)
	for id, e := range entries {
		h := hashString(hashStart, e.Token)
		i := h & mask
		for binary.LittleEndian.Uint32(slots[i*slotSize:]) != 0 {
			i = (i + 1) & mask
		}
		binary.LittleEndian.PutUint32(slots[i*slotSize:], h&^idMask|uint32(id+1))
	}
	return slots
}

// checkSlots makes sure that find stays in range and always meets an empty slot.
func (v *Vectors) checkSlots() error {
	damaged := errors.New("the lookup table is damaged")
	if len(v.slots) < slotSize || bits.OnesCount(uint(len(v.slots))) != 1 {
		return damaged
	}
	// Whether a slot is taken is unpredictable, so this loop avoids branching on it.
	var taken, withID, highest uint32
	for rest := v.slots; len(rest) >= slotSize; rest = rest[slotSize:] {
		slot := binary.LittleEndian.Uint32(rest)
		taken += (slot | -slot) >> 31
		withID += -(slot & idMask) >> 31
		highest = max(highest, slot&idMask)
	}
	if taken != withID || int(taken) == len(v.slots)/slotSize || int(highest) > v.Len() {
		return damaged
	}
	return nil
}
