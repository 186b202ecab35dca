package simd

func vectorPaths() []kernels { return nil }
