//go:build !amd64 || purego

package pixel

var hasAVX2 = false

func movesAVX2([]byte, []uint64, []uint64, byte)                            {}
func halfwaysAVX2([]byte, []int32)                                          {}
func drawBlocksAVX2([]Block, *Steps, *[8]float32, float32, []byte, int) int { return 0 }
func addAboveAVX2(_, _ []byte) int                                          { return 0 }
func addLeftAVX2([]byte, *[5][16]byte) int                                  { return 0 }
func greyRGBAVX2(_, _ []byte) int                                           { return 0 }
func greyRGBAAVX2(_, _ []byte) int                                          { return 0 }
