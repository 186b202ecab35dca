package scene

func (c *canvas) sea() {
	c.water(c.pick(0x0c5c9c, 0x0a88a4, 0x16487c), c.count(150, 200), c.count(70, 130))
}

func (c *canvas) lake() {
	c.water(c.pick(0x14506c, 0x1c5450, 0x1c4880), c.count(60, 130), c.count(15, 60))
}

// water mirrors what is above the horizon, through ripples. Its own colour
// has a share, the body, out of 256.
func (c *canvas) water(own colour, body, roughness int) {
	billow, shift, horizon := &noises().billow, c.IntN(noiseSide), int(c.horizon)
	rgb, glint := own.whole(), c.haze.mix(white, 0.6).whole()
	shines, sunX := c.has("sun") || c.has("moon"), int(c.sunX)
	for y := horizon; y < c.Height; y++ {
		below := y - horizon
		ripples, packing := &billow[uint8(shift+13*below)], 32+768/(below+8)
		share, mirrored := body+30*below/(c.Height-horizon), max(0, horizon-1-below)*c.Width
		for x := range c.Width {
			ripple := int(ripples[uint8(shift+(x-c.Width/2)*packing>>5)])
			from := mirrored + min(max(x+ripple*roughness>>9, 0), c.Width-1)
			gain := 256 + ripple*roughness>>7
			for i := range rgb {
				plane := c.Planes[i]
				plane[y*c.Width+x] = clamp((int(plane[from])*(256-share) + rgb[i]*share) * gain >> 16)
			}
			if off := max(x-sunX, sunX-x); shines && off < 40 {
				c.blend(y*c.Width+x, glint[0], glint[1], glint[2], min(max(4*ripple+130-off*500/(below+24), 0), 220))
			}
		}
	}
}

func (c *canvas) beach() {
	shore := c.rolling(c.ground(c.between(0.5, 0.65)), c.between(3, 8), c.h)
	sand := c.pick(0xf0dca8, 0xe6c488, 0xf6ead0)
	for _, p := range []paint{
		veil(c.lit(hex(0x58e0d0)), 200),
		veil(c.lit(hex(0x80ecd8)), 180),
		{top: c.lit(white), bottom: c.lit(white), clearness: 40, texture: texture{60, 20, 6, 9}},
		{top: sand.times(0.8), bottom: sand.times(1.05), texture: texture{20, c.count(5, 16), 2, 6}},
	} {
		c.fill(p, shore)
		for i := 5; i < len(shore); i += 2 {
			shore[i] += c.between(2.5, 3.7)
		}
	}
}

func (c *canvas) boats() {
	nearest := 0.8
	if c.has("beach") {
		nearest = 0.3
	}
	c.scatter(c.count(1, 4), 0.12, nearest, c.between(32, 48), func(f figure) {
		hull, cloth := c.pick(0xb82c28, 0x1c2c4c, 0xf0f0e8, 0x6a4020), c.lit(hex(0xfffcf0))
		c.fill(veil(cloth, 215), f.shape(-0.35, 0, 0.4, 0, 0.04, -0.6))
		c.shadow(f, 0.48)
		if c.chance(0.75) {
			c.fill(flat(hull.times(0.4)), f.line(0.03, 0.1, 0.03, 1.1, 0.025))
			c.fill(paint{top: cloth, bottom: cloth.times(0.9)}, f.shape(0, 1.06, -0.24, 0.66, -0.4, 0.2, 0, 0.2))
			c.fill(flat(c.pick(0xfff8e8, 0xfff8e8, 0xf05838, 0xffc838)),
				f.shape(0.06, 0.96, 0.32, 0.56, 0.46, 0.19, 0.06, 0.2))
		} else {
			c.fill(flat(hull), f.rectangle(-0.16, 0.3, -0.06, 0.48))
			c.fill(flat(cloth), f.shape(-0.3, 0.1, -0.3, 0.35, 0.12, 0.35, 0.22, 0.1))
			c.fill(flat(c.window()), f.rectangle(-0.22, 0.22, 0.09, 0.29))
		}
		c.fill(shaded(hull, texture{}), f.shape(-0.46, 0.14, 0.54, 0.16, 0.36, 0, -0.38, 0))
	})
}
