package brand

// sieve is a map that few of the words looked up are in. It turns most of
// them away by their length and first letters, which costs less than hashing them.
type sieve[V any] struct {
	entries map[string]V
	lengths [1024]uint32
}

func newSieve[V any]() *sieve[V] { return &sieve[V]{entries: make(map[string]V, 1024)} }

// mesh returns a key's place in lengths, and its bit there.
func mesh(key string) (place uint, bit uint32) {
	if len(key) > 2 {
		place = (uint(key[0])*961 + uint(key[1])*31 + uint(key[2])) % 1024
	} else if key != "" {
		place = uint(key[0])*4 + uint(key[len(key)-1])%4
	}
	return place, 1 << (len(key) % 32)
}

func (s *sieve[V]) set(key string, value V) {
	place, bit := mesh(key)
	s.lengths[place] |= bit
	s.entries[key] = value
}

func (s *sieve[V]) get(key string) (value V, ok bool) {
	if place, bit := mesh(key); s.lengths[place]&bit != 0 {
		value, ok = s.entries[key]
	}
	return value, ok
}
