// Package cache keeps computed values by a hash of their recipe: in memory,
// and costly ones on disk, both of bounded size. A Table is kept row by row, so
// that one with a few new photos costs only those.
//
// The store travels in the context, so a method marks a value as worth keeping
// where it computes it, and still works with no store at all. Kept values are
// shared: nobody may write to one.
package cache

import (
	"encoding/binary"
	"encoding/hex"
	"encoding/json"
	"fmt"

	"github.com/zeebo/xxh3"

	"egsh/engine/linalg"
)

// A Key is a 128-bit hash, in hexadecimal, of everything that a value depends on.
type Key string

// NewKey hashes names, versions, settings, other keys, and anything else that JSON can hold.
func NewKey(parts ...any) Key {
	text, err := json.Marshal(parts)
	if err != nil {
		panic(fmt.Sprintf("cache key: %v", err))
	}
	return BytesKey(text)
}

// BytesKey hashes a file's contents.
func BytesKey(data []byte) Key { return hexKey(xxh3.Hash128(data)) }

// MatrixKey hashes a matrix's shape and values.
func MatrixKey(m *linalg.Matrix) Key {
	hash := xxh3.New()
	for i := range m.Rows {
		_, _ = hash.Write(linalg.AsBytes(m.Row(i))) // A hash never fails.
	}
	return NewKey(m.Rows, m.Cols, hexKey(hash.Sum128()))
}

func hexKey(sum xxh3.Uint128) Key {
	bytes := sum.Bytes()
	return Key(hex.EncodeToString(bytes[:]))
}

// With derives the key of something computed from k's value. The empty key,
// which means "keep nothing", stays empty.
func (k Key) With(parts ...any) Key {
	if k == "" {
		return ""
	}
	return NewKey(k, parts)
}

// ListsKey hashes lists of row or word numbers, far faster than NewKey would.
func ListsKey[T int | int32](lists ...[]T) Key {
	numbers := len(lists)
	for _, list := range lists {
		numbers += len(list)
	}
	data := make([]byte, 0, 3*numbers) // enough for numbers up to two million
	for _, list := range lists {
		data = binary.AppendUvarint(data, uint64(len(list)))
		for _, number := range list {
			data = binary.AppendUvarint(data, uint64(number))
		}
	}
	return BytesKey(data)
}
