package scene

import "math"

func (c *canvas) sky() {
	bend := c.horizon * c.between(0.45, 0.65)
	for y := range c.Height {
		a := c.zenith.mix(c.middle, float64(y)/bend)
		if float64(y) > bend {
			a = c.middle.mix(c.haze, min(1, (float64(y)-bend)/(c.horizon-bend)))
		}
		for i, level := range a.whole() {
			row := c.Planes[i][y*c.Width:][:c.Width]
			for x := range row {
				row[x] = uint8(level)
			}
		}
	}
}

func (c *canvas) stars() {
	for range c.count(50, 150) {
		c.blend(c.IntN(c.Width*int(c.horizon)), 255, 250, 235, c.count(5, 15)*c.count(5, 16))
	}
}

func (c *canvas) sun() {
	y, radius, halo := c.horizon*c.between(0.25, 0.45), c.between(5, 7), hex(0xfffbe6)
	if c.has("sunset") {
		y, radius, halo = c.horizon*c.between(0.55, 0.92), c.between(6, 11), hex(0xffd27a)
	}
	if c.has("mountains") || c.has("city") || c.has("hills") || c.has("forest") {
		y *= 0.45 // Clear of the skyline.
	}
	c.glow(halo, c.sunX, y, 56, 150)
	c.glow(halo, c.sunX, y, int(2.5*radius), 240)
	c.fill(flat(halo.mix(white, 0.7)), c.disc(c.sunX, y, radius))
}

func (c *canvas) moon() {
	y, radius := c.horizon*c.between(0.2, 0.45), c.between(5, 10)
	c.glow(hex(0xb4c8f0), c.sunX, y, 38, 90)
	face := c.disc(c.sunX, y, radius)
	if c.chance(0.5) { // Folding one half over the other leaves a crescent.
		for i := 0; i < len(face); i += 2 {
			face[i] = max(face[i], c.sunX+0.4*(c.sunX-face[i]))
		}
	}
	c.fill(paint{top: hex(0xfffae6), bottom: hex(0xf0ead2), texture: texture{billow: 60, across: 5, down: 5}}, face)
}

func (c *canvas) rainbow() {
	x, radius := c.across(), c.horizon*c.between(0.85, 1.15)
	for band, rgb := range []uint32{0xff4040, 0xffa030, 0xfff050, 0x50e060, 0x4090ff, 0x9050e0} {
		var o outline
		for i := range 50 {
			angle, reach := float64(min(i, 49-i))*math.Pi/24, radius-2*float64(band)-3*float64(i/25)
			o = append(o, x+reach*math.Cos(angle), c.horizon+15-reach*math.Sin(angle))
		}
		c.fill(veil(hex(rgb), 165), o)
	}
}

// clouds are the peaks of the noise, flattened towards the horizon and lit from above.
func (c *canvas) clouds() {
	billow, shiftX, shiftY := &noises().billow, c.IntN(noiseSide), c.IntN(noiseSide)
	threshold, sharpness, flatness := c.count(-12, 16), c.count(5, 11), c.count(60, 130)
	bright, dark := c.cloud.whole(), c.cloud.mix(c.zenith, 0.5).times(0.85).whole()
	horizon := int(c.horizon)
	for y := range horizon {
		v := shiftY + y + y*y/flatness
		here, above := &billow[uint8(v)], &billow[uint8(v-4)]
		fade := min(240, 40+10*(horizon-y))
		for x := range c.Width {
			u := uint8(x + shiftX)
			if depth := int(here[u]) - threshold; depth > 0 {
				shade := int(clamp(20 + 2*depth + 3*(int(above[u])-int(here[u]))))
				level := func(i int) int { return bright[i] + (dark[i]-bright[i])*shade>>8 }
				c.blend(y*c.Width+x, level(0), level(1), level(2), min(256, depth*sharpness)*fade>>8)
			}
		}
	}
}

func (c *canvas) plane() {
	f := figure{c.w * c.between(0.25, 0.75), c.horizon * c.between(0.25, 0.5), c.between(18, 32), c.sign()}
	metal, livery := c.lit(hex(0xf4f6f8)), c.pick(0xd8342c, 0x1c4fa0, 0xf2a51e)
	c.fill(veil(c.cloud, 150), f.shape(-0.9, 0.01, -4, -0.05, -4, -0.22, -0.9, -0.04))
	c.fill(flat(metal.times(0.6)), f.shape(0.25, 0.05, -0.2, 0.36, -0.32, 0.36, -0.1, 0.05))
	c.fill(flat(livery), f.shape(-0.6, 0.08, -0.9, 0.46, -1.04, 0.46, -0.94, 0.04))
	c.fill(shaded(metal, texture{}),
		f.shape(1, -0.03, 0.9, 0.06, 0.72, 0.12, -1, 0.1, -0.96, 0.02, -0.5, -0.11, 0.82, -0.11))
	c.fill(flat(livery), f.line(-0.55, 0.03, 0.75, 0.03, 0.04))
	c.fill(flat(metal.times(0.72)), f.shape(0.32, -0.04, -0.34, -0.5, -0.5, -0.5, -0.1, -0.04))
}

func (c *canvas) balloons() {
	for i := range c.count(1, 3) {
		f := figure{c.across(), c.horizon * c.between(0.25, 0.55), c.between(11, 17) / (1 + 0.6*float64(i)), 1}
		cloth := [2]colour{c.pick(0xe8362e, 0x8a3cc0, 0x1e66d0, 0xf07818), c.pick(0xffd93a, 0xfff6e0)}
		c.fill(veil(hex(0x302418), 150), f.shape(-0.25, -1.3, 0.25, -1.3, 0.12, -1.65, -0.12, -1.65))
		c.fill(flat(c.lit(hex(0x6b4423))), f.rectangle(-0.16, -1.85, 0.16, -1.6))
		for stripe, width := range []float64{1, 0.76, 0.46, 0.16} {
			var o outline
			for j := range 13 {
				sin, cos := math.Sincos(float64(j-6) * 0.35)
				o = append(o, sin*width, cos)
			}
			c.fill(shaded(cloth[stripe%2], texture{}), f.shape(append(o, 0.24*width, -1.35, -0.24*width, -1.35)...))
		}
	}
}

func (c *canvas) birds() {
	x, y := c.across(), c.horizon*c.between(0.3, 0.5)
	for range c.count(4, 10) {
		f, beat := figure{x + c.between(-40, 40), y + c.between(-16, 16), c.between(3.5, 8), c.sign()},
			c.between(0, 0.6)
		c.fill(flat(c.lit(hex(0x22242e))),
			f.shape(0, -0.18, 0.45, 0.2, 1, beat, 0.42, 0.42, 0, 0.12, -0.42, 0.42, -1, beat, -0.45, 0.2))
	}
}
