// Package model holds the embedded weights. Its sub-packages hold the
// classifiers that read them, and the kernels that those run on.
package model

import (
	"bytes"
	"cmp"
	_ "embed" // the weights
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/phishgate/phishgate/model/weights"
)

// Each file has its own variable because an embed.FS would copy it to the heap.
var (
	//go:embed data/asks.safetensors
	asks []byte
	//go:embed data/brands.safetensors
	brands []byte
	//go:embed data/hosts.safetensors
	hosts []byte
	//go:embed data/combiner.safetensors
	combiner []byte
	//go:embed data/keywords.safetensors
	keywords []byte
	//go:embed data/page.safetensors
	page []byte
	//go:embed data/semantic.safetensors
	semantic []byte
	//go:embed data/sites.safetensors
	sites []byte
	//go:embed data/text.safetensors
	text []byte
	//go:embed data/url.safetensors
	url []byte
	//go:embed data/vectors.safetensors
	vectors []byte
)

func embedded() map[string][]byte {
	return map[string][]byte{
		"asks":     asks,
		"brands":   brands,
		"hosts":    hosts,
		"combiner": combiner,
		"keywords": keywords,
		"page":     page,
		"semantic": semantic,
		"sites":    sites,
		"text":     text,
		"url":      url,
		"vectors":  vectors,
	}
}

func init() {
	for _, data := range embedded() {
		weights.BuiltIn(data)
	}
}

// Path returns where the named model lies in a folder of models.
func Path(dir, name string) string { return filepath.Join(dir, name+".safetensors") }

// Files holds the bytes of every model.
type Files struct {
	data  map[string][]byte
	paths map[string]string
}

// ErrNone is the error for a folder of models that is missing or holds none.
var ErrNone = errors.New("not a folder with a model in it, such as url.safetensors")

// Embedded returns the models that are built in.
func Embedded() *Files { return &Files{embedded(), make(map[string]string)} }

// OwnSites names the model that adds a site's correspondents to the well-known sites. None is built in.
const OwnSites = "own-sites"

// copies holds the checksums of the first release's models. Its `train adapt` copied them into
// the site's folder beside the two that it changed, where they would mask every later one.
// Its vectors are left alone, because the adapted text network needs them.
var copies = map[string]uint32{
	"combiner": 0x2648944e,
	"keywords": 0xf138fffd,
	"page":     0xbcd19f0d,
	"sites":    0x69b258c2,
	"url":      0x0859dcb5,
}

func isCopy(name string, data []byte) bool {
	sum, listed := copies[name]
	return listed && len(data) >= crc32.Size && binary.LittleEndian.Uint32(data[len(data)-crc32.Size:]) == sum && weights.Intact(data)
}

// Load returns the models in dir, and the embedded one for each that dir lacks.
// With an empty dir, all are the embedded ones.
func Load(dir string) (*Files, error) {
	f := Embedded()
	if dir == "" {
		return f, nil
	}
	for _, name := range append(slices.Collect(maps.Keys(f.data)), OwnSites) {
		data, err := os.ReadFile(Path(dir, name))
		if errors.Is(err, fs.ErrNotExist) {
			continue
		} else if err != nil {
			return nil, err
		}
		if f.paths[name] = Path(dir, name); !isCopy(name, data) {
			f.data[name] = data
		}
	}
	if len(f.paths) == 0 {
		return nil, fmt.Errorf("%s: %w", dir, ErrNone)
	}
	return f, nil
}

// With returns the models with some replaced.
func (f *Files) With(replaced map[string][]byte) *Files {
	data := maps.Clone(f.data)
	maps.Copy(data, replaced)
	return &Files{data, f.paths}
}

// Bytes returns the named model's file. It must not be written to.
func (f *Files) Bytes(name string) []byte { return f.data[name] }

// Own returns the names of the models that differ from the embedded ones, in order.
func (f *Files) Own() []string {
	builtIn := embedded()
	return slices.DeleteFunc(slices.Sorted(maps.Keys(f.data)), func(name string) bool { return bytes.Equal(f.data[name], builtIn[name]) })
}

// Open opens the named model with open, and names its file in an error.
func Open[M any](f *Files, name string, open func(data []byte) (M, error)) (M, error) {
	m, err := open(f.data[name])
	if err != nil {
		return m, fmt.Errorf("model %s: %w", cmp.Or(f.paths[name], name+" (embedded)"), err)
	}
	return m, nil
}

// Version identifies the set of models by the checksums that end their files.
func (f *Files) Version() string {
	sum := crc32.NewIEEE()
	for _, name := range slices.Sorted(maps.Keys(f.data)) {
		data := f.data[name]
		_, _ = sum.Write(data[max(0, len(data)-crc32.Size):]) // a hash never fails
	}
	return fmt.Sprintf("%08x", sum.Sum32())
}

// Write saves a model in dir. A gateway that reloads meanwhile sees the old file or the new one.
func Write(dir, name string, data []byte) error {
	if err := os.MkdirAll(dir, 0o755); err != nil {
		return err
	}
	path := Path(dir, name)
	if err := os.WriteFile(path+".new", data, 0o644); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}
