// Package pixel holds the loops that go over every pixel of a picture. Each is
// written in Go and for AVX2, and the two give the same result.
package pixel

//go:generate go run -C gen . -out ../pixel_amd64.s -stubs ../pixel_amd64.go -pkg pixel
