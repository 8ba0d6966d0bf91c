//go:build !amd64 || purego

package kernel

var (
	tiles []tile

	gruWhole, lstmWhole wholeCell
)

func supported() []int   { return []int{0} }
func use(int)            {}
func vectorised(int) int { return 0 }

func scaleHead(float32, []float32) int            { return 0 }
func axpyHead(float32, []float32, []float32) int  { return 0 }
func axpyInt8Head(float32, []int8, []float32) int { return 0 }
func mulHead(_, _, _ []float32) int               { return 0 }
func addProductHead(_, _, _ []float32) int        { return 0 }
func maxHead(_, _, _ []float32) int               { return 0 }
func squashHead([]float32, *[8]float32) int       { return 0 }
func expHead([]float32) int                       { return 0 }
func widenHead([]int8, []int16) int               { return 0 }
