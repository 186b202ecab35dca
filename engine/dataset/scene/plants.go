package scene

import "math"

var leaves = texture{billow: 110, grain: 30, across: 7, down: 7}

func (c *canvas) foliage() colour {
	if c.has("autumn") {
		return c.pick(0xe07818, 0xc43e1c, 0xe8b028)
	}
	return c.pick(0x2e7430, 0x488c30, 0x246038)
}

func (c *canvas) forest() {
	size := c.between(15, 26)
	for _, distance := range []float64{0.35, 0.08} {
		for x := c.between(-4, 0); x < c.w+4; x += size * c.between(0.2, 0.4) {
			f := figure{x, c.horizon + 3, size * c.between(0.65, 1.1) * (1 + distance), 1}
			if tint := c.far(c.foliage().times(0.8), distance); c.has("autumn") && c.chance(0.75) {
				c.fill(shaded(tint, leaves), c.blob(f.x, f.y-0.35*f.size, 0.28*f.size, 0.45*f.size, 0.12))
			} else {
				c.pine(f, c.far(c.pick(0x1c4c30, 0x2a5c30), distance))
			}
		}
	}
}

func (c *canvas) pine(f figure, needles colour) {
	c.fill(shaded(needles, leaves), f.shape(0, 1, 0.13, 0.7, 0.06, 0.71, 0.2, 0.4, 0.11, 0.42, 0.28, 0.08,
		-0.28, 0.08, -0.11, 0.42, -0.2, 0.4, -0.06, 0.71, -0.13, 0.7))
}

func (c *canvas) trees() {
	evergreen := c.has("snow") || !c.has("autumn") && c.chance(0.2)
	c.scatter(c.count(2, 6), 0.1, 0.75, c.between(52, 76), func(f figure) {
		c.shadow(f, 0.3)
		c.fill(flat(c.lit(hex(0x4c3420))), f.shape(-0.045, 0, -0.02, 0.5, 0.02, 0.5, 0.045, 0))
		if evergreen {
			c.pine(f, c.pick(0x1c5034, 0x28603c))
			return
		}
		crown := c.foliage()
		for i := range 8 {
			rise := float64(i) / 8
			x, y := f.x+f.size*float64(i%3-1)*c.between(0.12, 0.24)*(1-0.5*rise), f.y-f.size*(0.42+0.42*rise)
			c.fill(shaded(crown.times(0.8+0.45*rise), leaves), c.blob(x, y, 0.19*f.size, 0.16*f.size, 0.13))
		}
	})
}

func (c *canvas) palms() {
	c.scatter(c.count(1, 3), 0.78, 0.98, c.between(55, 85), func(f figure) {
		lean := c.between(0.08, 0.3)
		c.shadow(f, 0.18)
		c.fill(shaded(c.lit(hex(0x806040)), texture{90, 15, 1, 23}),
			f.shape(-0.035, 0, 0.2*lean-0.026, 0.4, 0.55*lean-0.02, 0.72, lean-0.014, 1, lean+0.014, 1, 0.55*lean+0.02,
				0.72, 0.2*lean+0.026, 0.4, 0.035, 0))
		for i := range 9 {
			up, out := math.Sincos(-0.5 + 0.52*float64(i) + c.between(-0.12, 0.12))
			var frond outline
			for j := range 14 { // Out along the rib, and back along a ragged edge.
				along := float64(min(j, 13-j)) / 6
				hang := float64(j/7) * along * (1 - along) * (0.2 + 0.16*float64(j%2))
				frond = append(frond, lean+0.4*out*along+0.3*up*hang, 1+0.36*up*along-0.2*along*along-hang)
			}
			c.fill(shaded(c.pick(0x2c7c30, 0x1c5c2c, 0x4c9430), texture{grain: 30}), f.shape(frond...))
		}
	})
}

func (c *canvas) cacti() {
	c.scatter(c.count(2, 4), 0.2, 0.92, c.between(40, 60), func(f figure) {
		skin := shaded(c.pick(0x3c7840, 0x567c3c), texture{billow: 120, across: 29})
		c.shadow(f, 0.2)
		for _, side := range []float64{-1, 1} {
			arm := figure{f.x, f.y - f.size*c.between(0.25, 0.5), f.size, side}
			c.fill(skin, arm.shape(0, 0, 0.2, 0, 0.27, 0.07, 0.27, 0.33, 0.22, 0.38, 0.17, 0.33, 0.17, 0.11, 0, 0.1))
		}
		c.fill(skin, f.shape(-0.07, 0, -0.07, 0.93, -0.035, 1, 0.035, 1, 0.07, 0.93, 0.07, 0))
	})
}

func (c *canvas) flowers() {
	petals := []uint32{0xf02c28, 0xffd820, 0xfff8f0, 0xb060e8, 0xff78b0}
	kinds := [2]colour{c.pick(petals...), c.pick(petals...)}
	c.scatter(c.count(70, 150), 0.35, 1, c.between(2.6, 4), func(f figure) {
		radius := f.size * (f.y - c.horizon) / (c.h - c.horizon)
		c.fill(flat(kinds[c.IntN(3)/2].times(c.between(0.85, 1.1))),
			c.blob(f.x+c.between(-10, 10), f.y, radius, 0.8*radius, 0.25))
	})
}

func (c *canvas) sheep() {
	c.scatter(c.count(4, 9), 0.3, 0.92, c.between(8, 11), func(f figure) {
		dark := flat(c.lit(hex(0x2c2624)))
		c.shadow(f, 0.8)
		c.fill(dark, f.line(-0.4, 0, -0.4, 0.5, 0.15))
		c.fill(dark, f.line(0.4, 0, 0.4, 0.5, 0.15))
		c.fill(shaded(c.lit(hex(0xfaf6ea)), texture{grain: 15}),
			c.blob(f.x, f.y-0.72*f.size, 0.75*f.size, 0.46*f.size, 0.08))
		c.fill(dark, f.shape(0.58, 1.02, 0.88, 1.05, 1.12, 0.66, 0.92, 0.58, 0.66, 0.74))
	})
}
