//go:build !linux

package linalg

func preferHugePages[T Float]([]T) {}
