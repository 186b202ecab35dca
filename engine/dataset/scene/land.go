package scene

import "slices"

func (c *canvas) mountains() {
	rock := c.pick(0x5a6478, 0x6e665e, 0x4c5f66)
	if c.has("desert") {
		rock = c.pick(0xa8583a, 0x96684a)
	}
	capped := c.has("snow") || !c.has("desert") && c.chance(0.5)
	peaks := c.count(4, 7)
	for i, slot := range c.Perm(peaks) {
		distance := 0.5 - 0.45*float64(i)/float64(peaks)
		x := c.w * (float64(slot) + c.Float64()) / float64(peaks)
		c.peak(figure{x, c.horizon + 4, min(c.horizon, 90) * c.between(0.3, 0.55) * (1 + distance), 1}, rock,
			distance, capped)
	}
}

func (c *canvas) peak(f figure, rock colour, distance float64, capped bool) {
	const steps, snowLine = 10, 4
	// descent is a crooked line from the summit to a point on the ground.
	descent := func(foot float64) (o outline) {
		for i := 1.0; i <= steps; i++ {
			o = append(o, foot*i/steps*(0.7+0.3*i/steps)+c.between(-0.05, 0.05), 1-i/steps+c.between(-0.04, 0.04))
		}
		o[len(o)-1] = 0
		return o
	}
	// between joins two descents at the summit.
	between := func(left, right outline) (o outline) {
		for i := len(left) - 2; i >= 0; i -= 2 {
			o = append(o, left[i], left[i+1])
		}
		return slices.Concat(o, outline{0, 1}, right)
	}
	left, spine, right := descent(-c.between(1.1, 1.8)), descent(c.between(-0.4, 0.4)), descent(c.between(1.1, 1.8))
	crags := texture{billow: 85, grain: 8, across: 4, down: 3}
	c.fill(paint{top: c.far(rock, distance), bottom: c.far(rock, distance+0.25), texture: crags},
		f.shape(between(left, right)...))
	if capped {
		snow := between(left[:2*snowLine], right[:2*snowLine])
		for i := 1.0; i < 8; i++ {
			snow = append(snow, right[2*snowLine-2]*(1-i/8)+left[2*snowLine-2]*i/8, c.between(0.48, 0.74))
		}
		crags.billow = 35
		c.fill(paint{top: c.lit(white), bottom: c.far(c.lit(white), distance), texture: crags}, f.shape(snow...))
	}
	if f.x < c.sunX {
		right = left
	}
	c.fill(veil(c.zenith.times(0.35), 175), f.shape(between(spine, right)...))
}

func (c *canvas) hills() {
	cover := c.pick(0x3f7a3a, 0x5f8440, 0x2f6050)
	if c.has("snow") {
		cover = c.lit(hex(0xc4d2e6))
	}
	height := c.between(6, 11)
	for layer := 3.0; layer > 0; layer-- {
		p := paint{
			top: c.far(cover, 0.2*layer-0.1), bottom: c.far(cover, 0.2*layer+0.05), texture: texture{30, 8, 2, 5},
		}
		c.fill(p, c.rolling(c.horizon-height*(layer-0.4), height*0.8, c.horizon+4))
	}
}

// terrain lays down bands of ground, each nearer and rougher than the last.
func (c *canvas) terrain(bands int, swell, troughs float64, t texture, tint func() colour) {
	for i := range bands {
		depth := float64(i) / float64(bands)
		crest := c.far(tint(), 0.25*(1-depth)*(1-depth))
		bottom := min(c.h, c.ground(depth+1.2/float64(bands))+swell+2)
		c.fill(paint{top: crest, bottom: crest.mix(c.zenith.times(0.4), troughs), texture: t},
			c.rolling(c.ground(depth*(0.6+0.4*depth))-1, 1+swell*min(1, 2*depth), bottom))
		t.grain += t.grain / 3
	}
}

func (c *canvas) field() {
	crops := []uint32{0x5fa83a, 0x7fb842, 0x4a9038, 0x9cbc4c}
	if c.has("autumn") || c.chance(0.25) {
		crops = []uint32{0xd2b04c, 0xb8a040, 0x94a03e}
	}
	t := texture{c.count(25, 70), c.count(5, 18), 2, 7}
	c.terrain(c.count(3, 4), c.between(2, 7), 0.22, t, func() colour { return c.pick(crops...) })
}

func (c *canvas) desert() {
	sand := c.pick(0xf0b868, 0xe89850, 0xecca8c)
	t := texture{c.count(10, 35), c.count(2, 7), 1, 15}
	c.terrain(4, c.between(5, 11), 0.34, t, func() colour { return sand.times(c.between(0.92, 1.08)) })
}

func (c *canvas) snow() {
	t := texture{c.count(8, 25), c.count(1, 4), 1, 5}
	c.terrain(3, c.between(4, 10), 0.22, t, func() colour { return c.lit(hex(0xf6faff)) })
}

func (c *canvas) road() {
	f := figure{c.w / 2, c.h, c.h - c.horizon, 1}
	near, half := c.between(-0.3, 0.3), c.w*c.between(0.2, 0.3)/f.size
	c.fill(flat(c.lit(hex(0xd8d0b8))), f.shape(-0.03, 1, 0.03, 1, near+1.1*half, 0, near-1.1*half, 0))
	tar := c.pick(0x4c4e56, 0x62605e)
	c.fill(paint{top: c.far(tar, 0.3), bottom: tar, texture: texture{grain: 18}},
		f.shape(-0.02, 1, 0.02, 1, near+half, 0, near-half, 0))
	for from := 1.0; from > 0.08; from *= 0.58 {
		to := 0.76 * from
		c.fill(flat(c.lit(hex(0xffe070))), f.line(near*from, 1-from, near*to, 1-to, 0.05*from))
	}
}
