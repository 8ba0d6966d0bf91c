// Package sites remembers which registered domains were well known, and not
// abused, when the models were trained. Phishing seldom comes from such a
// domain and leads back to it, and new domains are never in the set.
package sites

import (
	"encoding/binary"
	"hash/fnv"
	"slices"

	"github.com/phishgate/phishgate/model/weights"
)

// Kind names this model in a weights file.
const Kind = "sites"

// A domain is kept as six bytes of its hash. With 100,000 domains, one name in
// three billion is taken for one of them.
const hashSize = 6

// Set is a set of domains, read in place from its file.
type Set struct{ hashes []byte }

func hash(domain string) uint64 {
	h := fnv.New64a()
	_, _ = h.Write([]byte(domain)) // a hash never fails
	return h.Sum64() & (1<<(8*hashSize) - 1)
}

// Marshal returns the weights file of a set.
func Marshal(domains []string) []byte { return new(Set).With(domains) }

// With returns the weights file of the set with more domains in it.
func (s *Set) With(domains []string) []byte {
	var hashes []uint64
	for i := range len(s.hashes) / hashSize {
		hashes = append(hashes, s.at(i))
	}
	for _, domain := range domains {
		hashes = append(hashes, hash(domain))
	}
	slices.Sort(hashes)
	var packed []byte
	for _, h := range slices.Compact(hashes) {
		packed = binary.LittleEndian.AppendUint64(packed, h)[:len(packed)+hashSize]
	}
	w := weights.NewWriter(Kind)
	w.SetBytes("hashes", packed)
	return w.Finish()
}

// Open reads a file made by Marshal.
func Open(data []byte) (*Set, error) {
	f, err := weights.Open(data, Kind)
	if err != nil {
		return nil, err
	}
	s := &Set{f.Bytes("hashes")}
	return s, f.Err()
}

// Has reports whether a registered domain or a shared host, in lower case, is in the set.
func (s *Set) Has(domain string) bool {
	want, n := hash(domain), len(s.hashes)/hashSize
	if n == 0 {
		return false
	}
	// Hashes lie evenly, so a few estimates come within some steps of the place, and touch less memory than halving does.
	density := float64(n) / (1 << (8 * hashSize))
	i := 0
	for range 3 {
		i = min(max(i+int(float64(int64(want-s.at(i)))*density), 0), n-1)
	}
	for i > 0 && s.at(i) > want {
		i--
	}
	for i < n-1 && s.at(i) < want {
		i++
	}
	return s.at(i) == want
}

func (s *Set) at(i int) uint64 {
	b := s.hashes[i*hashSize:]
	return uint64(binary.LittleEndian.Uint32(b)) | uint64(binary.LittleEndian.Uint16(b[4:]))<<32
}
