//go:build !amd64 && !arm64

package simd

func vectorPaths() []kernels { return nil }
