package simd

import "unsafe"

// A tileOfProduct does so many rows of a product, for each of its blocks.
type tileOfProduct func(p productArgs)

// tiled covers a product with tiles of six rows, and then of one.
func tiled(six, one tileOfProduct) func(p productArgs) {
	return func(whole productArgs) {
		for row := 0; row < whole.rows; {
			tile, rows := six, TileRows
			if whole.rows-row < TileRows {
				tile, rows = one, 1
			}
			p := whole
			p.w, p.out = skip(p.w, row*p.wStride), skip(p.out, row*Lanes)
			p.gain, p.bias = skip(p.gain, row), skip(p.bias, row)
			tile(p)
			row += rows
		}
	}
}

func skip(p *float32, cells int) *float32 { return (*float32)(unsafe.Add(unsafe.Pointer(p), 4*cells)) }

//go:noescape
func floatRowsNEON(p productArgs)

//go:noescape
func floatRowNEON(p productArgs)

//go:noescape
func quadRowsNEON(p productArgs)

//go:noescape
func quadRowNEON(p productArgs)
