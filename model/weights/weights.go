// Package weights reads and writes model files.
//
// A model file is a safetensors file (github.com/huggingface/safetensors)
// whose metadata names the kind of model and the format version, and whose
// last tensor is a CRC-32C of everything before it. Pretrained encoders come
// in the same container, so one reader serves both.
package weights

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"math"
	"strconv"
	"unsafe"
)

// Version is the format version that Writer produces and the newest that Open reads.
const Version = 1

const (
	metadataKey = "__metadata__"
	checksumKey = "crc32c"
	float32Type = "F32"
	byteType    = "U8"
)

var castagnoli = crc32.MakeTable(crc32.Castagnoli)

type entry struct {
	Type    string `json:"dtype"`
	Shape   []int  `json:"shape"`
	Offsets [2]int `json:"data_offsets"`
}

// File is a set of named tensors. Its accessors record the first failure
// instead of returning it, so a model reads all its fields and checks Err once.
type File struct {
	metadata map[string]string
	entries  map[string]entry
	data     []byte
	err      error
}

// Parse reads any safetensors file. The File keeps referring to data.
func Parse(data []byte) (*File, error) {
	if len(data) < 8 || binary.LittleEndian.Uint64(data) > uint64(len(data)-8) {
		return nil, errors.New("not a model file, or cut short")
	}
	end := 8 + binary.LittleEndian.Uint64(data)
	var header map[string]json.RawMessage
	if err := json.Unmarshal(data[8:end], &header); err != nil {
		return nil, fmt.Errorf("damaged header: %w", err)
	}
	f := &File{entries: make(map[string]entry, len(header)), data: data[end:]}
	for name, raw := range header {
		if name == metadataKey {
			if err := json.Unmarshal(raw, &f.metadata); err != nil {
				return nil, fmt.Errorf("damaged metadata: %w", err)
			}
			continue
		}
		var e entry
		if err := json.Unmarshal(raw, &e); err != nil {
			return nil, fmt.Errorf("damaged entry %q: %w", name, err)
		}
		if e.Offsets[0] < 0 || e.Offsets[0] > e.Offsets[1] || e.Offsets[1] > len(f.data) {
			return nil, fmt.Errorf("tensor %q lies outside the file: it is damaged or cut short", name)
		}
		f.entries[name] = e
	}
	return f, nil
}

// Intact reports whether a file ends in the checksum of what stands before it.
func Intact(data []byte) bool {
	body := len(data) - crc32.Size
	return body >= 0 && crc32.Checksum(data[:body], castagnoli) == binary.LittleEndian.Uint32(data[body:])
}

var builtIn = map[*byte]bool{}

// BuiltIn declares a file a part of the program, whose checksum Open need not check: that
// would read every weight at each start. Call it from an init function.
func BuiltIn(data []byte) { builtIn[&data[0]] = true }

// Open reads a file made by Writer, and checks its checksum, kind and version.
func Open(data []byte, kind string) (*File, error) {
	f, err := Parse(data)
	if err != nil {
		return nil, err
	}
	if !builtIn[&data[0]] && !Intact(data) {
		return nil, errors.New("wrong checksum: the file is damaged, or not a Phishgate model")
	}
	if got := f.metadata["kind"]; got != kind {
		return nil, fmt.Errorf("holds a %q model, not a %q model", got, kind)
	}
	if version, err := strconv.Atoi(f.metadata["version"]); err != nil || version > Version {
		return nil, fmt.Errorf("has format version %q, and this release reads up to %d", f.metadata["version"], Version)
	}
	return f, nil
}

// Err returns the first failure of an accessor.
func (f *File) Err() error { return f.err }

// Fail records that the file's contents make no sense to the model reading it.
func (f *File) Fail(problem string) {
	if f.err == nil {
		f.err = errors.New(problem)
	}
}

// Has reports whether the file holds the named tensor.
func (f *File) Has(name string) bool {
	_, ok := f.entries[name]
	return ok
}

// Shape returns a tensor's dimensions, or nil if it is absent.
func (f *File) Shape(name string) []int { return f.entries[name].Shape }

func (f *File) tensor(name, dtype string) []byte {
	e, ok := f.entries[name]
	switch {
	case !ok:
		f.Fail(fmt.Sprintf("tensor %q is missing", name))
	case e.Type != dtype:
		f.Fail(fmt.Sprintf("tensor %q has type %s, not %s", name, e.Type, dtype))
	default:
		return f.data[e.Offsets[0]:e.Offsets[1]:e.Offsets[1]]
	}
	return nil
}

// Bytes returns a byte tensor without copying it. It must not be written to:
// embedded files lie in read-only memory.
func (f *File) Bytes(name string) []byte { return f.tensor(name, byteType) }

// Int8s is Bytes for signed values.
func (f *File) Int8s(name string) []int8 {
	b := f.Bytes(name)
	return unsafe.Slice((*int8)(unsafe.Pointer(unsafe.SliceData(b))), len(b))
}

// Floats returns a copy of a tensor that must hold exactly n finite values.
func (f *File) Floats(name string, n int) []float32 {
	b := f.tensor(name, float32Type)
	if len(b)%4 != 0 || len(b)/4 != n {
		f.Fail(fmt.Sprintf("tensor %q has %d values, not %d", name, len(b)/4, n))
		return nil
	}
	values := make([]float32, n)
	for i := range values {
		const exponent = 0x7f800000
		bits := binary.LittleEndian.Uint32(b[4*i:])
		if bits&exponent == exponent {
			f.Fail(fmt.Sprintf("tensor %q holds a value that is not a number", name))
			return nil
		}
		values[i] = math.Float32frombits(bits)
	}
	return values
}

// Record decodes a value stored with SetRecord.
func Record[T any](f *File, name string) T {
	var value T
	if err := json.Unmarshal(f.Bytes(name), &value); err != nil {
		f.Fail(fmt.Sprintf("record %q: %v", name, err))
	}
	return value
}
